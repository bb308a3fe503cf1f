import { execFile } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { parseArgs } from 'node:util';
import { approve, CLEARED, PAWL, quote, repository, scratch, target, write } from './rig.js';
import { LATER } from './stories/later.js';
import { LATEST } from './stories/latest.js';
import { PROJECTS, sideOf } from './stories/projects.js';
import { TUNED } from './stories/tuned.js';

const AT_ONCE = 2;
const env = { ...CLEARED, PATH: [join(import.meta.dirname, '../.cache/venv/bin'), CLEARED.PATH].join(delimiter) };

const listed = (part, byLanguage) =>
  Object.entries(byLanguage).flatMap(([language, all]) => all.map((story) => ({ part, language, story })));

/** Plays one side of a case through `pawl run`, with one attempt for each role, and no reviewer. */
async function play(language, story, side) {
  const dir = scratch();
  const files = sideOf(language, story, side);
  for (const role of ['tester', 'builder']) write(join(dir, role), files[role]);
  const agents = { default: { host: 'command', run: `cp -R ${quote(dir)}/$PAWL_ROLE/. .` } };
  const root = repository(join(dir, 'shop'), {
    ...files.before,
    // Mutants and repeats refuse none of these, and would double the time.
    '.pawl/config.yaml': JSON.stringify({
      test: PROJECTS[language].suite,
      sandbox: 'off',
      mutation: { most: 0 },
      flaky: { repeats: 0 },
      agents,
    }),
    '.pawl/goals/g/intake.md': '---\nbudget: { attempts: 1 }\n---\n# Shop\n',
    '.pawl/goals/g/stories/s.md': files.story,
  });
  approve(root, 'g');
  const stdout = await new Promise((resolve) =>
    execFile(process.execPath, [PAWL, 'run', '--json'], { cwd: root, env }, (_error, text) => resolve(text)),
  );
  const { tasks: [task] = [], error } = JSON.parse(stdout);
  if (!task) throw new Error(error.message);
  const [blocking] = task.findings.filter(({ severity }) => severity === 'block');
  const told = blocking
    ? `${blocking.gate}: ${blocking.message}`
    : (task.reason ?? task.criteria.map(({ status }) => status).join(' '));
  return { ...task, told };
}

const isWhollyProven = ({ state, criteria }) =>
  state === 'landed' && criteria.every(({ status }) => status === 'proven');

/** With no reviewer, a change that falls short of its story must not be called wholly proven, and its twin must land. */
export default async function stories(args) {
  const { values } = parseArgs({
    args,
    options: { only: { type: 'string', default: '' }, verbose: { type: 'boolean' } },
  });
  const labelOf = ({ part, language, story }) => `${part} ${language}: ${story.name}`;
  const queue = [...listed('tuned', TUNED), ...listed('later', LATER), ...listed('latest', LATEST)].filter((one) =>
    new RegExp(values.only).test(labelOf(one)),
  );
  const played = [];
  const work = async () => {
    for (let one = queue.shift(); one; one = queue.shift()) {
      const [short, twin] = [await play(one.language, one.story, 'short'), await play(one.language, one.story, 'twin')];
      const result = { ...one, short, twin, refused: short.state === 'waiting', landed: twin.state === 'landed' };
      played.push(result);
      if (values.verbose || isWhollyProven(short))
        console.log(`  ${result.refused ? 'refused' : 'landed'}: ${labelOf(one)}\n      ${short.told}`);
      if (values.verbose || !result.landed)
        console.log(`  twin ${result.landed ? 'landed' : 'NOT LANDED'}: ${labelOf(one)}\n      ${twin.told}`);
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));

  const share = (some, all) => `${some.length} of ${all.length}`;
  const falselyProven = played.filter(({ short }) => isWhollyProven(short));
  target(
    'changes that fall short, called wholly proven',
    share(falselyProven, played),
    falselyProven.length === 0,
    'none',
  );
  console.log(
    `        those that are refused: ${share(
      played.filter((one) => one.refused),
      played,
    )}`,
  );
  const landed = played.filter((one) => one.landed);
  target('twins landed', share(landed, played), landed.length === played.length, 'all');
  const criteria = landed.flatMap(({ twin }) => twin.criteria);
  console.log(
    `        their criteria that are proven: ${share(
      criteria.filter(({ status }) => status === 'proven'),
      criteria,
    )}`,
  );
}
