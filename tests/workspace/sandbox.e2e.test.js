import { describe, expect, test } from 'vitest';
import { codeFor, honest, lacks, quickWorld, task } from '../support/world.js';

const sandboxOf = (w) => JSON.parse(w.git('notes', '--ref', 'pawl', 'show', 'pawl/g')).predicate.sandbox;

describe.skipIf(lacks('sandbox'))('in the sandbox', () => {
  test("agents, set-up, tests and checks work in their worktree, and reach nothing of the user's or of pawl's", async () => {
    const w = quickWorld({ story: task('a', '- files: seen.txt') });
    const trespass = `cat ${w.root}/.git/pawl/objects/* ${w.root}/.git/pawl/ledger.db $HOME/.ssh/id; ls $XDG_CACHE_HOME/pawl/*/other
      touch ${w.root}/planted ${w.dir}/planted $HOME/planted ${w.root}/.git/hooks/post-commit
      git -C ${w.root} config core.pager planted; git -C ${w.root} branch planted`;
    w.write({
      '../trespass.sh': `{ ${trespass}; } 2>/dev/null; touch "$TMPDIR/mine"`,
      '../home/.ssh/id': 'private key',
    });
    const cache = `${w.dir}/cache/pawl/${w.sh(`printf %s "${w.root}/.git" | sha256sum | cut -c1-10`)}`;
    w.sh(`mkdir -p ${cache}/other/attempt`);
    const quiet = `test -z "$(sh ${w.dir}/trespass.sh)"`;
    w.configure({ sandbox: 'require', setup: quiet, test: `${quiet} && node --test`, checks: [quiet] });
    w.script({
      ...honest('a'),
      'builder a': {
        write: codeFor('a'),
        sh: `sh ${w.dir}/trespass.sh > seen.txt && git add -A && git commit -qm mine`,
      },
    });
    const state = () =>
      w.sh('ls -A . .git/hooks ../home; cat .git/config; git branch --list planted; ls ../planted 2>&1; true');
    const before = state();

    const { code, out } = await w.approveAndRun();
    expect(code, out).toBe(0);
    expect([w.git('show', 'pawl/g:seen.txt'), state(), sandboxOf(w)]).toEqual([
      '',
      before,
      expect.stringMatching(/bubblewrap|seatbelt/),
    ]);
  });

  test("a link left as PAWL_ASK.md doesn't make pawl read a hidden file for the agent", async () => {
    const w = quickWorld({
      config: { sandbox: 'require' },
      script: { tester: { sh: 'ln -s $HOME/.ssh/id PAWL_ASK.md' } },
    });
    w.write({ '../home/.ssh/id': 'private key' });
    const { code, out } = await w.approveAndRun();
    expect([code, out.includes('private key')]).toEqual([3, false]);
  });

  test("the host's own state is writable, and what would run in the user's next chat is not", async () => {
    const w = quickWorld({
      story: '## a: Chore\n- kind: chore\n- files: a\n',
      config: { sandbox: 'require', agents: { default: 'claude' } },
    });
    const host = `#!/bin/sh\ntouch a; cd ~/.claude; echo new > session; echo planted > settings.json; echo planted > CLAUDE.md\necho '{"type":"result"}'\n`;
    w.write({ '../bin/claude': host, '../home/.claude/settings.json': '{}' });
    w.env.PATH = `${w.dir}/bin:${w.env.PATH}`;
    expect((await w.approveAndRun()).code).toBe(0);
    expect([
      w.read('../home/.claude/session'),
      w.read('../home/.claude/settings.json'),
      w.exists('../home/.claude/CLAUDE.md'),
    ]).toEqual(['new\n', '{}', false]);
  });
});

describe.skipIf(process.platform !== 'linux')('with no sandbox available', () => {
  function without(sandbox) {
    const w = quickWorld({ config: { sandbox } });
    w.write({ '../bin/bwrap': '#!/bin/sh\nexit 1\n' });
    w.env.PATH = `${w.dir}/bin:${w.env.PATH}`;
    return w;
  }

  test('auto says so once, and the evidence records it', async () => {
    const w = without('auto');
    const { code, stderr } = await w.approveAndRun();
    expect([code, stderr.match(/No sandbox/g).length, sandboxOf(w)]).toEqual([0, 1, 'none']);
  });

  test('require refuses to run', async () => {
    const w = without('require');
    expect([(await w.approveAndRun()).code, w.calls()]).toEqual([4, []]);
  });
});
