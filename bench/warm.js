import { execSync } from 'node:child_process';
import { join } from 'node:path';
import { approve, git, pawl, repository, scratch, target, write } from './rig.js';

const PROJECTS = {
  JavaScript: ['node --test', { 'a.test.js': "require('node:test')('a', () => {});\n" }],
  Go: [
    'go test -count=1 ./...',
    {
      'go.mod': 'module shop\n\ngo 1.19\n',
      'a_test.go':
        'package shop\n\nimport (\n\t"net/http"\n\t"testing"\n)\n\nfunc TestA(t *testing.T) { _ = http.StatusText(200) }\n',
    },
  ],
  Rust: [
    'cargo test',
    {
      'Cargo.toml':
        '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n\n[dependencies]\nserde_json = "1"\n',
      '.gitignore': 'target\n',
      'src/lib.rs': '#[test]\nfn a() { assert!(serde_json::json!(1).is_number()); }\n',
    },
  ],
};

/** How long a run takes to start its first agent, on a new commit, once an earlier goal has warmed the build caches. */
export default function warm() {
  for (const [language, [test, files]] of Object.entries(PROJECTS)) {
    const dir = scratch();
    const root = repository(join(dir, 'repo'), files);
    const env = { ...process.env, CLAUDECODE: undefined, XDG_CACHE_HOME: join(dir, 'cache'), GOCACHE: join(dir, 'go') };
    const suite = () => execSync(test, { cwd: root, env, stdio: 'ignore' });
    suite();
    const [cold, waited] = ['first', 'second'].map((goal) => {
      git(root, 'add', '-A');
      git(root, 'commit', '-qm', goal, '--allow-empty');
      write(root, {
        '.pawl/config.yaml': JSON.stringify({ test, agents: { default: { host: 'command', run: 'echo > note' } } }),
        [`.pawl/goals/${goal}/intake.md`]: '# Warm\n',
        [`.pawl/goals/${goal}/stories/s.md`]: '## a: Note\n- kind: chore\n- files: note\n',
      });
      approve(root, goal);
      const began = Date.now();
      const run = pawl(root, ['run', goal], env);
      if (run.status !== 0) throw new Error(run.stderr);
      return (
        Date.parse(pawl(root, ['log', goal]).json.events.find(({ type }) => type === 'attempt.started').at) - began
      );
    });
    // The suite as its owner meets it: warm, after a change to the project's own code.
    write(root, files);
    const began = Date.now();
    suite();
    const own = Date.now() - began;
    const figure = `${waited} ms (${cold} cold), beside a suite of ${own} ms, which is ${(waited / (2000 + own)).toFixed(2)} of the target`;
    target(`the first agent's start in ${language}`, figure, waited <= 2000 + own, '2 s and one suite run');
  }
}
