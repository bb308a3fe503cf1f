// Runs every pawl command that the docs show, as it is written there, page by page.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { PAGES } from '../support/pages.js';
import { postgres, temporal } from '../support/servers.js';
import { ROOT } from '../support/tools.js';
import { BASE, chore, lacks, PAWL, until, world } from '../support/world.js';

const linesOf = (page) =>
  [...readFileSync(join(ROOT, page), 'utf8').matchAll(/^```sh\n([\s\S]*?)^```/gm)]
    .flatMap(([, block]) => block.split('\n'))
    .filter((line) => /(^|\| )pawl /.test(line));

const AGENT = `if [ $PAWL_ROLE = planner ]; then d=.pawl/goals/$PAWL_GOAL/stories; mkdir -p $d; printf '${chore('a')}' > $d/s.md; elif [ $PAWL_ROLE = reviewer ]; then echo '{"approve": true}'; else echo > \${PAWL_TASK:-typed}.txt; fi`;

/** The rest of a reader's project, and stand-ins for the programs that are not under test. */
const PROJECT = {
  ...BASE,
  'package.json': JSON.stringify({
    type: 'module',
    scripts: { test: 'true', e2e: 'mkdir -p shots; date > shots/a.png' },
  }),
  '.gitignore': 'shots\ne2e.json\n*.html\n',
  'TODO.md': '- [ ] Add `exportCsv`\n',
  'specs/001-retries/tasks.md': '- [ ] T001 Add `retry` in src/retry.js\n',
  'cases.jsonl': '{"query":"a","relevant":["a"]}\n',
  'cases.csv': 'input,label\na,a\n',
  'search.sh': '#!/bin/sh\ncat',
  'label.sh': '#!/bin/sh\ncat',
  '../bin/pawl': `#!/bin/sh\nexec node ${PAWL} "$@"`,
  '../bin/gh':
    '#!/bin/sh\none=\'{"title":"Add `export`","body":"","state":"OPEN"}\'\n[ "$2" = view ] && echo "$one" || echo "[$one]"',
  '../bin/npx': '#!/bin/sh\ntest -e typed.txt',
};

/** What a reader does between the lines, before the line that matches. */
const BEFORE = [
  [
    /--sign-key.*--signer ci/,
    'ssh-keygen -q -t ed25519 -N "" -f ~/.ssh/id_ed25519; echo "ci $(cat ~/.ssh/id_ed25519.pub)" | tee allowed_signers > ~/.config/pawl/allowed_signers',
  ],
  [/check --review/, 'git checkout -qb topic; echo > new.txt; git add new.txt; git commit -qm "Add a file"'],
  [/verify --fetch/, 'pawl run csv-export; pawl pr csv-export --push-only'],
  [/submit quote/, 'cd $XDG_CACHE_HOME/pawl/*/.claims/*/work/*; echo > quote.txt'],
];
/** With no terminal `do` stops at the approval, and `drift` exits 1 while a promise is open. */
const exitOf = (line) => (/^pawl do /.test(line) ? 3 : /pawl drift(?! --since)/.test(line) ? 1 : 0);

test.for(PAGES.filter((page) => linesOf(page).length > 0))('the commands of %s work', async (page, { skip }) => {
  const env = {};
  if (page.includes('fleet')) {
    skip(lacks('temporal', 'postgres'));
    const servers = await Promise.all([temporal(), postgres()]);
    onTestFinished(() => Promise.all(servers.map((server) => server.close())));
    Object.assign(env, { TEMPORAL_ADDRESS: servers[0].address, PAWL_DATABASE_URL: await servers[1].database() });
  }
  const w = world({
    files: PROJECT,
    story: null,
    env,
    config: { test: 'true', agents: { default: { host: 'command', run: AGENT } } },
  });
  w.write({
    '.pawl/goals/csv-export/intake.md': '# CSV',
    '.pawl/goals/csv-export/stories/s.md': chore('quote'),
    '../home/.ssh/none': '',
    '../home/.config/pawl/none': '',
  });
  w.commit();
  w.clone('other');
  await w.terminal(['approve', await w.code('csv-export')]);

  for (const written of linesOf(page)) {
    const line = written
      .replace('<code>', '$(pawl plan show --json | grep -o \'"code":"[^"]*\' | cut -c9-)')
      .replace('<name>', 'ci');
    const before = BEFORE.find(([pattern]) => pattern.test(line))?.[1] ?? ':';
    const options = {
      cwd: w.root,
      env: { ...w.env, PATH: `${w.dir}/bin:${w.env.PATH}`, TMPDIR: w.dir },
      stdio: ['ignore', 'pipe', 'pipe'],
    };
    const lasts = /^pawl (ui|worker|demo --ui)/.test(line);
    const child = spawn('bash', ['-c', `${before}; ${lasts ? 'exec ' : ''}${line}`], options);
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
    const closed = once(child, 'close');
    onTestFinished(() => child.kill() && closed);
    if (lasts) await until(() => output.includes('Stop it with Ctrl-C') || child.exitCode !== null);
    expect(lasts ? (child.exitCode ?? 0) : (await closed)[0], `${line}\n${output}`).toBe(exitOf(line));
  }
});
