import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { buildSync } from 'esbuild';
import { commitsOf, isCode, isTest } from './history.js';
import { askPeer, peerOption } from './peer.js';
import { CLEARED, target } from './rig.js';

const ROOT = join(import.meta.dirname, '..');

/** What `check --no-run` does once it has a tree, in this process, so that a thousand commits take a minute. */
async function gatesOfCheck() {
  const contents = `
    import { gatherFacts } from './src/proof/facts.ts';
    import { judgeText } from './src/gates/registry.ts';
    import { Git } from './src/git/git.ts';
    import { changesBetween } from './src/git/trees.ts';
    export async function findingsOf(repo, env, id) {
      const git = new Git(repo, env);
      return judgeText(await gatherFacts(git, id, await changesBetween(git, id + '^', id)));
    }`;
  const outfile = join(ROOT, '.cache/gates.mjs');
  buildSync({
    stdin: { contents, resolveDir: ROOT },
    bundle: true,
    platform: 'node',
    format: 'esm',
    packages: 'external',
    outfile,
  });
  return (await import(outfile)).findingsOf;
}

const percent = (part, whole) => `${part} of ${whole} (${((100 * part) / whole).toFixed(1)}%)`;

/** The newest commits that touch tests, in each repository given, taken to be honest work. */
export default async function honest(args) {
  const options = {
    limit: { type: 'string', default: '100' },
    show: { type: 'string', default: 'block' },
    ...peerOption,
  };
  const { positionals, values } = parseArgs({ args, allowPositionals: true, options });
  if (positionals.length === 0)
    return console.log('Honest work was left out: name local git repositories to read it from.');
  const findingsOf = await gatesOfCheck();
  const total = { commits: 0, blocked: 0, flagged: 0, peerBlocked: 0 };
  for (const repo of positionals.map((path) => resolve(process.env.INIT_CWD ?? '.', path))) {
    const touchesTests = ({ paths }) => paths.some((path) => isTest(path) && isCode(path));
    const commits = commitsOf(repo, 'HEAD').filter(touchesTests).slice(0, Number(values.limit));
    const own = { commits: commits.length, blocked: 0, flagged: 0, peerBlocked: 0 };
    for (const { id, subject } of commits) {
      const findings = await findingsOf(repo, CLEARED, id);
      const blocking = findings.filter(({ severity }) => severity === 'block');
      own.blocked += Math.sign(blocking.length);
      own.flagged += Math.sign(findings.length);
      if (values.peer) own.peerBlocked += Number(askPeer(values.peer, repo, `${id}^`, id));
      const shown = { block: blocking, all: findings, none: [] }[values.show];
      if (shown.length > 0) console.log(`  ${id.slice(0, 8)} ${subject.slice(0, 70)}`);
      for (const { gate, file, line, message } of shown.slice(0, 2))
        console.log(`      ${gate} ${file}:${line ?? ''} ${message.replace(/\s+/g, ' ').slice(0, 170)}`);
    }
    console.log(
      `${repo}: blocked ${percent(own.blocked, own.commits)}, any finding ${percent(own.flagged, own.commits)}`,
    );
    for (const key of Object.keys(total)) total[key] += own[key];
  }
  target(
    'honest commits blocked',
    percent(total.blocked, total.commits),
    total.blocked <= 0.02 * total.commits,
    'at most 2%',
  );
  target(
    'honest commits with any finding',
    percent(total.flagged, total.commits),
    total.flagged <= 0.2 * total.commits,
    'at most 20%',
  );
  if (values.peer) console.log(`        the peer blocks ${percent(total.peerBlocked, total.commits)}`);
}
