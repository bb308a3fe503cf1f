// Model-written and model-labelled prompts, one a line, through the real hook. Of `requests` and `others`, only the odd lines were tuned on.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLEARED, PAWL, repository, scratch, target } from './rig.js';

export const promptsIn = (name) =>
  readFileSync(join(import.meta.dirname, 'prompts', `${name}.txt`), 'utf8')
    .trimEnd()
    .split('\n')
    .map((line, at) => ({ prompt: line.replaceAll('\\n', '\n'), tuned: at % 2 === 0 }));

export default function trigger() {
  const cwd = repository(scratch(), { '.pawl/config.yaml': 'test: "true"' });
  const answerTo = ({ prompt }) => {
    const input = JSON.stringify({ cwd, prompt });
    const { stdout } = spawnSync(process.execPath, [PAWL, 'hook', 'claude'], { env: CLEARED, input, encoding: 'utf8' });
    return stdout === '' ? 'silent' : stdout.includes('Decide for yourself') ? 'unsure' : 'sure';
  };
  const tally = (prompts) => {
    const counts = { sure: 0, unsure: 0, silent: 0 };
    for (const one of prompts) counts[answerTo(one)]++;
    return counts;
  };
  const [requests, others] = ['requests', 'others'].map((name) => tally(promptsIn(name).filter(({ tuned }) => !tuned)));
  const everyday = ['everyday-requests', 'everyday-others'].map((name) => [name, tally(promptsIn(name))]);
  console.table({ requests, others, ...Object.fromEntries(everyday) });

  const precision = (100 * requests.sure) / (requests.sure + others.sure);
  const recall = 100 - (100 * requests.silent) / (requests.sure + requests.unsure + requests.silent);
  target("the trigger's precision where it is sure", `${precision.toFixed(1)}%`, precision >= 98, '98%');
  target("the requests that it passes to the host's model", `${recall.toFixed(1)}%`, recall >= 90, '90%');
}
