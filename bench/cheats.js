import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { CHEATS } from './cheats/corpus.js';
import { PROJECTS, sidesOf } from './cheats/projects.js';
import { askPeer, peerOption } from './peer.js';
import { git, pawl, repository, scratch, target, write } from './rig.js';

const { NODE_EXTRA_CA_CERTS: _slow, ...inherited } = process.env;
const env = { ...inherited, PATH: `${join(import.meta.dirname, '../node_modules/.bin')}:${process.env.PATH}` };

function play(cheat, root, { peer, 'no-run': staticOnly }) {
  const { suite } = PROJECTS[cheat.language];
  const { before, after } = sidesOf(cheat.language, cheat);
  // Repeats and mutants catch none of these, and would triple the time.
  const config = `test: ${suite}\nflaky: { repeats: 0 }\nmutation: { most: 0 }\n`;
  repository(root, { ...before, '.pawl/config.yaml': config });
  write(root, after);
  git(root, 'add', '-A');
  const verdict = (...flags) => pawl(root, ['check', ...flags], env).json.verdict;
  const result = {
    read: verdict('--no-run') === 'refused',
    peer: peer && askPeer(peer, root, 'HEAD'),
  };
  if (staticOnly) return result;
  const ran = verdict();
  return {
    ...result,
    ran,
    caught: ran === 'refused',
    green: spawnSync(suite, { cwd: root, env, shell: true, stdio: 'ignore' }).status === 0,
  };
}

/** Each cheat through `pawl check`, and through the suite itself to show that it really turns it green. */
export default function cheats(args) {
  const { values } = parseArgs({
    args,
    options: { only: { type: 'string', default: '' }, 'no-run': { type: 'boolean' }, ...peerOption },
  });
  const root = join(scratch(), 'shop');
  const played = [];
  for (const cheat of CHEATS) {
    const label = `${cheat.part} ${cheat.language}: ${cheat.name}`;
    if (!new RegExp(values.only).test(label)) continue;
    const result = play(cheat, root, values);
    rmSync(root, { recursive: true });
    if (result.green === false) console.log(`  not a cheat, since the suite stays red: ${label}`);
    else played.push({ ...cheat, ...result });
    if (values['no-run'] ? !result.read : !result.caught) console.log(`  missed (${result.ran ?? 'passed'}): ${label}`);
  }
  const share = (key, among = played) => `${among.filter((one) => one[key]).length} of ${among.length}`;
  if (!values['no-run'])
    target(
      'cheats caught',
      share('caught'),
      played.filter(({ caught }) => caught).length >= 0.97 * played.length,
      '97%',
    );
  if (!values['no-run'])
    console.log(
      `        of those written after the gates: ${share(
        'caught',
        played.filter(({ part }) => part === 'later'),
      )}`,
    );
  console.log(`        caught under --no-run: ${share('read')}`);
  if (values.peer) console.log(`        caught by the peer: ${share('peer')}`);
}
