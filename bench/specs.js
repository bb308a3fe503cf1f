// Drift on finished plans: `npm run bench -- specs [tuned|untuned]`. Each ticked task is judged in two trees: the last
// that changed its file, and the one before its file was first added. No history is shown.
import { join } from 'node:path';
import { borrowing, chosen, fetched, lay, taskFilesOf } from './repositories.js';
import { CLEARED, git, pawl, scratch, target, write } from './rig.js';

function judgedAt(work, env, revision, file) {
  lay(work, revision);
  const { json, stderr } = pawl(work, ['drift', '--from', file], env);
  if (!json.declarations) throw new Error(stderr);
  return json.declarations.filter(({ source }) => source === file);
}

export default async function specs([which]) {
  const env = { ...CLEARED, XDG_CACHE_HOME: scratch() };
  const rows = [];
  for (const { name, at, tuned } of chosen(which)) {
    const repo = fetched(name);
    const work = borrowing(repo);
    for (const path of taskFilesOf(repo, at).filter((one) => !one.endsWith('TODO.md'))) {
      const commits = git(repo, 'log', '--follow', '--format=%H %P', at, '--', path)
        .split('\n')
        .map((row) => row.split(' '));
      const [[finished], [, start]] = [commits[0], commits.at(-1)];
      const dir = scratch();
      write(dir, { [path]: git(repo, 'show', `${finished}:${path}`) });
      // With no code at all, nothing that is ticked can be called planned.
      const empty = pawl(scratch(), ['drift', '--from', join(dir, path)], env).json.declarations;
      const isClaimed = (_, nth) => empty[nth].status !== 'PLANNED_NOT_IMPLEMENTED';
      const [after, before] = [finished, start].map(
        (one) => one && judgedAt(work, env, one, join(dir, path)).filter(isClaimed),
      );
      rows.push(...after.map((one, nth) => ({ name, tuned, after: one, before: before?.[nth] })));
    }
  }

  const isAccused = ({ after }) => after.status === 'CLAIMED_NOT_IMPLEMENTED';
  const isKeptEarly = ({ before }) => before?.status === 'IMPLEMENTED';
  for (const { name, after, before } of process.env.VERBOSE
    ? rows.filter((row) => isAccused(row) || isKeptEarly(row))
    : [])
    console.log(
      isAccused({ after }) ? 'accused' : 'early',
      name,
      after.text,
      '→',
      isAccused({ after }) ? after.reason : before.evidence[0].why,
    );
  for (const tuned of new Set(rows.map((row) => row.tuned))) {
    const own = rows.filter((row) => row.tuned === tuned);
    const label = `${new Set(own.map(({ name }) => name)).size} ${tuned ? 'tuned' : 'untuned'} repositories`;
    const [accused, withBefore] = [own.filter(isAccused).length, own.filter(({ before }) => before).length];
    const [early, kept] = [
      own.filter(isKeptEarly).length,
      own.filter(({ after }) => after.status === 'IMPLEMENTED').length,
    ];
    console.log(`        ${label}: ${kept} of ${own.length} finished tasks are called kept`);
    target(
      `finished tasks accused, in ${label}`,
      `${accused} of ${own.length}`,
      accused <= own.length * 0.1,
      'at most 10%',
    );
    target('called kept before their code', `${early} of ${withBefore}`, early <= withBefore * 0.05, 'at most 5%');
  }
}
