// Model-written and model-labelled prompts, one a line, through the real hook. Only the odd lines were tuned on.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLEARED, PAWL, repository, scratch, target } from './rig.js';

export const promptsIn = (name) =>
  readFileSync(join(import.meta.dirname, 'prompts', `${name}.txt`), 'utf8')
    .trimEnd()
    .split('\n')
    .map((line, at) => ({ prompt: line.replaceAll('\\n', '\n'), tuned: at % 2 === 0 }));

export default function trigger([show]) {
  const cwd = repository(scratch(), { '.pawl/config.yaml': 'test: "true"' });
  const fires = (prompt) =>
    spawnSync(process.execPath, [PAWL, 'hook', 'claude'], { env: CLEARED, input: JSON.stringify({ cwd, prompt }) })
      .stdout.length > 0;
  const cases = ['requests', 'others'].flatMap((name) =>
    promptsIn(name).map((one) => ({ ...one, wanted: name === 'requests', fired: fires(one.prompt) })),
  );
  const share = (some, key) => (100 * some.filter((one) => one[key]).length) / some.length;
  const score = (some) => [
    share(
      some.filter(({ fired }) => fired),
      'wanted',
    ),
    share(
      some.filter(({ wanted }) => wanted),
      'fired',
    ),
  ];

  const [tuning, held] = [cases.filter(({ tuned }) => tuned), cases.filter(({ tuned }) => !tuned)];
  console.log(
    `        the ${tuning.length} tuned on: precision and recall ${score(tuning)
      .map((one) => `${one.toFixed(1)}%`)
      .join(', ')}`,
  );
  if (show === '--tuning') return console.log(tuning.filter(({ wanted, fired }) => wanted !== fired));
  const [precision, recall] = score(held);
  target(`the trigger's precision on the other ${held.length}`, `${precision.toFixed(1)}%`, precision >= 98, '98%');
  target('its recall', `${recall.toFixed(1)}%`, recall >= 90, '90%');
}
