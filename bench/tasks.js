// A goal of small features, and a shell script that does each as its tester and its builder.
import { join } from 'node:path';
import { approve, CLEARED, repository, write } from './rig.js';

const AGENT = `if [ $PAWL_ROLE = tester ]; then mkdir -p test; cat > test/$PAWL_TASK.test.js <<END
import assert from 'node:assert';
import test from 'node:test';
test('$PAWL_TASK', async () => assert.equal((await import('../src/$PAWL_TASK.js')).next(1), 2));
END
else mkdir -p src; echo 'export const next = (n) => n + 1;' > src/$PAWL_TASK.js; fi`;

/** The goal is `g`, and is approved. Returns its repository, and the environment to run pawl in. */
export function featuresIn(dir, tasks, config, files = {}) {
  const root = repository(join(dir, 'repo'), { ...files, 'package.json': '{"type":"module"}' });
  const story = Array.from(
    { length: tasks },
    (_, n) => `## t${n}: Task ${n}\n- files: src/t${n}.js\n- tests: test/t${n}.test.js\n`,
  );
  write(dir, { 'agent.sh': AGENT });
  write(root, {
    '.pawl/config.yaml': JSON.stringify({
      ...config,
      agents: { default: { host: 'command', run: `sh ${dir}/agent.sh` } },
    }),
    '.pawl/goals/g/intake.md': `---\nbudget: { minutes: 600 }\n---\n# Features\n`,
    '.pawl/goals/g/stories/s.md': story.join('\n'),
  });
  approve(root, 'g');
  return { root, env: { ...CLEARED, XDG_CACHE_HOME: join(dir, 'cache') } };
}
