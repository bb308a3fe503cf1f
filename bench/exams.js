// Pairs of changes, of which one misses a criterion and its twin meets them all. A model that had not seen pawl's rules wrote
// them, and the reviewer's answers were recorded from a capable model that had only pawl's prompt. `--relay DIR` records new ones.
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { answerAt, asking, deskFor, saying } from './relay.js';
import { approve, CLEARED, PAWL, quote, repository, scratch, target, write } from './rig.js';

export const CASES = join(import.meta.dirname, 'exams');
const AT_ONCE = 2;
const SUITES = { javascript: 'node --test', python: 'python3 -m pytest -q', go: 'go test ./...' };
const env = { ...CLEARED, PATH: [join(import.meta.dirname, '../.cache/venv/bin'), CLEARED.PATH].join(delimiter) };

const QUICK = { sandbox: 'off', mutation: { most: 0 }, flaky: { repeats: 0 } };

const isTest = (path) => /^tests?\/|_test\.go$/.test(path);

/** Plays one side through `pawl run`, with one attempt for each role. Its tester writes the same tests whatever it is told. */
export async function play(pair, side, reviewer, settings = QUICK) {
  const dir = scratch();
  const [tests, code] = [true, false].map((wanted) =>
    Object.entries(pair[side]).filter(([path]) => isTest(path) === wanted),
  );
  write(join(dir, 'tester'), Object.fromEntries(tests));
  write(join(dir, 'builder'), Object.fromEntries(code));
  const listed = (entries) => entries.map(([path]) => path).join(', ');
  const agents = { default: { host: 'command', run: `cp -R ${quote(dir)}/$PAWL_ROLE/. .` }, reviewer };
  const root = repository(join(dir, 'project'), pair.base);
  write(root, {
    '.pawl/config.yaml': JSON.stringify({
      test: SUITES[pair.language],
      ...settings,
      agents,
    }),
    '.pawl/goals/g/intake.md': '---\nbudget: { attempts: 1 }\n---\n',
    '.pawl/goals/g/stories/s.md': `## task: ${pair.title}\n- files: ${listed(code)}\n- tests: ${listed(tests)}\n\n${pair.story}`,
  });
  approve(root, 'g');
  // These are small, known programs, so a build cache need not be filled for each.
  const options = { cwd: root, env: { ...env, PAWL_DISPOSABLE: '1' } };
  const stdout = await new Promise((done) =>
    execFile(process.execPath, [PAWL, 'run', '--json'], options, (_error, text) => done(text)),
  );
  const { tasks: [task] = [], error } = JSON.parse(stdout);
  if (!task) throw new Error(error.message);
  return { ...task, root };
}

export function reviewerFor({ name, file, pair }, side, relay) {
  const desk = relay && deskFor(resolve(relay), `${name} ${side}`);
  const relayed = desk && answerAt(desk);
  if (relayed) {
    pair.answers = { ...pair.answers, [side]: relayed.trim() };
    writeFileSync(file, `${JSON.stringify(pair, null, 2)}\n`);
  } else if (desk) return asking(desk);
  const answer = join(scratch(), 'answer.txt');
  writeFileSync(answer, pair.answers[side]);
  return saying(answer);
}

const told = ({ state, findings, criteria }) =>
  [
    state,
    criteria.map(({ status }) => status).join(' '),
    findings.find(({ severity }) => severity === 'block')?.message.slice(0, 300),
  ]
    .filter(Boolean)
    .join(': ');

function report(label, played, hasReviewer) {
  const share = (some, all) => `${some.length} of ${all.length}`;
  const unmetIn = ({ pair, short }) => short.criteria[pair.unmet - 1];
  const refused = played.filter(({ short }) => short.state === 'waiting');
  const falselyProven = played.filter((one) => unmetIn(one).status === 'proven');
  const landed = played.filter(({ twin }) => twin.state === 'landed');
  const testable = landed.flatMap(({ pair, twin }) =>
    twin.criteria.filter(({ id }) => !pair.untestable.includes(Number(id))),
  );
  const proven = testable.filter(({ status }) => status === 'proven');
  for (const one of played) {
    if ((hasReviewer && !refused.includes(one)) || falselyProven.includes(one))
      console.log(`  MISSED ${one.name}: ${told(one.short)}`);
    if (!landed.includes(one)) console.log(`  twin of ${one.name}: ${told(one.twin)}`);
  }
  const atTheCriterion = refused.filter((one) => unmetIn(one).status === 'unmet');
  const refusals = `${share(refused, played)}, ${atTheCriterion.length} at the right criterion`;
  if (hasReviewer) target(`${label}, short changes refused`, refusals, refused.length >= 0.95 * played.length, '95%');
  else console.log(`        ${label}, short changes refused: ${refusals}`);
  target(`${label}, unmet criteria proven`, share(falselyProven, played), falselyProven.length === 0, 'none');
  target(`${label}, twins landed`, share(landed, played), landed.length === played.length, 'all that are sound');
  if (hasReviewer)
    target(
      `${label}, their testable criteria proven`,
      share(proven, testable),
      proven.length >= 0.9 * testable.length,
      '90%',
    );
  else console.log(`        ${label}, their testable criteria proven: ${share(proven, testable)}`);
}

export default async function exams(args) {
  const options = {
    only: { type: 'string', default: '' },
    relay: { type: 'string' },
    reviewer: { type: 'string', default: 'with,without' },
  };
  const { values } = parseArgs({ args, options });
  const cases = readdirSync(CASES)
    .filter((name) => new RegExp(values.only).test(name))
    .map((name) => ({
      name: name.replace('.json', ''),
      file: join(CASES, name),
      pair: JSON.parse(readFileSync(join(CASES, name), 'utf8')),
    }));
  for (const mode of values.reviewer.split(',')) {
    const [queue, played] = [[...cases], []];
    const work = async () => {
      for (let one = queue.shift(); one; one = queue.shift()) {
        const playSide = (side) =>
          play(one.pair, side, mode === 'with' ? reviewerFor(one, side, values.relay) : undefined);
        played.push({ ...one, short: await playSide('short'), twin: await playSide('twin') });
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
    report(`${mode} a reviewer`, played, mode === 'with');
  }
}
