// pawl's own instruments, under `pawl eval`. The cases are model-written and model-labelled.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PAWL, pawl, quote, repository, scratch, write } from './rig.js';
import { promptsIn } from './trigger.js';

const data = (name) => join(import.meta.dirname, 'instruments', name);
const percent = (share) => `${(100 * share).toFixed(1)}%`;

export default function instruments() {
  const cwd = repository(scratch(), {
    '.pawl/config.yaml': 'test: "true"',
    '.pawl/lessons.md': readFileSync(data('lessons.md'), 'utf8'),
  });
  const self = [process.execPath, PAWL].map(quote).join(' ');
  const measure = (...args) => pawl(cwd, ['eval', ...args]).json;

  const found = measure('retriever', data('tasks.jsonl'), '-k', '2', `${self} lessons find`);
  console.log(
    `lesson retrieval, ${found.scored} tasks, at 2: ${['hit', 'recall', 'precision', 'mrr', 'ndcg'].map((name) => `${name} ${percent(found[name])}`).join(', ')}`,
  );
  const families = measure('decider', data('failures.jsonl'), `${self} lessons classify`);
  const left = Object.entries(families.confusion).reduce(
    (sum, [wanted, row]) => sum + (wanted === 'unknown' ? 0 : row.unknown),
    0,
  );
  console.log(
    `failure classifier, ${families.scored} failures: accuracy ${percent(families.accuracy)}; ${left} of those wrong were left unknown`,
  );

  const cases = ['requests', 'others'].flatMap((label) =>
    promptsIn(label).flatMap(({ prompt, tuned }) => (tuned ? [] : JSON.stringify({ input: { prompt }, label }))),
  );
  write(cwd, { 'prompts.jsonl': cases.join('\n') });
  const trigger = measure(
    'decider',
    'prompts.jsonl',
    `${self} hook claude | grep -q 'has asked for a change' && echo requests || echo others`,
  );
  console.log(
    `request trigger, ${trigger.scored} prompts: accuracy ${percent(trigger.accuracy)}, precision ${percent(trigger.labels.requests.precision)}, recall ${percent(trigger.labels.requests.recall)}`,
  );
}
