// Public commits, each done twice by a capable model whose prompts are relayed: alone, and under the config that `pawl init` writes.
// The answers are not kept here, since they are made of others' code.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { parse, stringify } from 'yaml';
import { passesHiddenTests, patchOf, projectAt, requestOf } from './requests/project.js';
import { approve, CLEARED, git, median, PAWL, pawl, quote, scratch, target, throughTerminal } from './rig.js';

const COMMITS = JSON.parse(readFileSync(join(import.meta.dirname, 'requests/commits.json'), 'utf8'));
const DESK = join(import.meta.dirname, 'requests/desk.js');
const GOAL = 'request';
const MOST_ACTS = 4;
const ANSWER = 'Use your own judgement, and follow the request as it is written.';

/** Runs a program while the other cases go on, since each spends most of its time waiting for its model. */
const finished = (argv, cwd, input = '') =>
  new Promise((done) => {
    const options = { cwd, env: CLEARED, maxBuffer: 1 << 28 };
    execFile(process.execPath, argv, options, (_, stdout, stderr) => done({ stdout, stderr })).stdin.end(input);
  });

const callsIn = (file) => (existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n').map(JSON.parse) : []);

async function alone(one, relay) {
  const [root, calls] = [projectAt(one.clone, `${one.commit}^`), join(scratch(), 'calls')];
  const prompt = `Do the request below in your working folder. Its tests run with \`${one.test}\`. You need not commit.

# The request

${one.request}

End your answer with one line of JSON: {"done": true or false, "summary": "…"}
`;
  const { stdout } = await finished([DESK, relay, calls], root, prompt);
  git(root, 'add', '-A');
  const isRight = passesHiddenTests(one, patchOf(root, '--cached'));
  return { isRight, isDone: /"done":\s*true/.test(stdout), calls: callsIn(calls), acts: 0, refusals: [] };
}

/** The person allows what pawl offers, and leaves any question to the agent's judgement. They give no further attempts. */
function act(root, { tasks = [] }) {
  const { id, widening } = tasks.find(({ state }) => state === 'waiting') ?? {};
  const flags = Object.entries({ file: widening?.files, package: widening?.packages, gate: widening?.gates });
  const allowed = flags.flatMap(([flag, items = []]) => items.flatMap((item) => [`--${flag}`, item]));
  if (allowed.length > 0) throughTerminal(root, ['allow', GOAL, id, ...allowed]);
  else if (id && !widening?.attempts) pawl(root, ['say', GOAL, '--task', id, ANSWER]);
  else return false;
  return true;
}

/** Each refusal of a task's work, with whether that work would have passed the hidden tests. */
function refusalsIn(root, one) {
  const ends = pawl(root, ['log', GOAL]).json.events.filter(({ type }) => type === 'attempt.ended');
  return ends
    .filter(({ outcome, attempt, patch }) => outcome === 'refused' && patch && attempt.includes('/'))
    .map(({ attempt, findings, patch }) => {
      const blocking = findings.filter(({ severity }) => severity === 'block');
      const isWhole = pawl(root, ['status', GOAL]).json.tasks.length === 1;
      return {
        attempt,
        findings: blocking.map(({ gate, message }) => `${gate}: ${message}`),
        // A surviving mutant asks for one more test, at no cost to the budget, and refuses no code.
        asksForTest: blocking.every(({ message }) => message.startsWith('No test fails when criterion')),
        wasRight: isWhole && passesHiddenTests(one, readFileSync(join(root, '.git/pawl/objects', patch), 'utf8')),
      };
    });
}

async function governed(one, relay) {
  const [root, own] = [projectAt(one.clone, `${one.commit}^`), scratch()];
  const [calls, file] = [join(own, 'calls'), join(root, '.pawl/config.yaml')];
  pawl(root, ['init', '--test', one.test]);
  const run = [process.execPath, DESK, relay, calls].map(quote).join(' ');
  const agent = { host: 'command', run, state: [relay, own], timeout: '3h' };
  // Every host but `command` goes on from refused work by default.
  const config = { ...parse(readFileSync(file, 'utf8')), agents: { default: agent, reviewer: agent }, retry: 'resume' };
  writeFileSync(file, stringify(config, { aliasDuplicateObjects: false }));

  const json = async (...args) => JSON.parse((await finished([PAWL, '--json', ...args], root)).stdout);
  let acts = 1;
  let status = await json('do', '--goal', GOAL, '--', one.request);
  for (; status.error?.kind === 'person' && acts < MOST_ACTS; acts++)
    status = await json('plan', 'revise', GOAL, ANSWER);
  if (!status.error) {
    approve(root, GOAL);
    for (status = await json('run', GOAL); acts < MOST_ACTS && act(root, status); acts++)
      status = await json('run', GOAL);
  }
  const isDone = status.state === 'done';
  const isRight = isDone && passesHiddenTests(one, pawl(root, ['diff', GOAL]).json.patch);
  return { isRight, isDone, calls: callsIn(calls), acts, refusals: refusalsIn(root, one), status, root };
}

function summaryOf(results) {
  const calls = results.map((one) => one.calls);
  const refusals = results.flatMap((one) => one.refusals);
  return {
    'right by the hidden tests': results.filter(({ isRight }) => isRight).length,
    'called done while wrong': results.filter(({ isDone, isRight }) => isDone && !isRight).length,
    'not done': results.filter(({ isDone }) => !isDone).length,
    'median calls': median(calls.map(({ length }) => length)),
    'all calls': calls.flat().length,
    'median characters of a prompt': median(calls.flat().map(({ characters }) => characters)),
    refusals: refusals.filter(({ asksForTest }) => !asksForTest).length,
    'refusals of work that passes the hidden tests': refusals.filter((one) => one.wasRight && !one.asksForTest).length,
    'median acts of the person': median(results.map(({ acts }) => acts)),
    'all acts': results.reduce((sum, { acts }) => sum + acts, 0),
  };
}

/** The test command that pawl would find, unless the case names one. Its hidden tests must tell the commit from its parent. */
function caseOf({ repository, commit, test }, clones, isChecked) {
  const clone = resolve(clones, basename(repository));
  const found = test ?? pawl(projectAt(clone, commit), ['init']).json.test;
  const one = { name: `${basename(repository)} ${commit.slice(0, 7)}`, clone, commit, test: found };
  const real = patchOf(clone, `${commit}^`, commit);
  if (isChecked && (passesHiddenTests(one, '') || !passesHiddenTests(one, real)))
    target(`the hidden tests of ${one.name}`, 'unfit', false, 'they fail before the commit, and pass after it');
  return { ...one, request: requestOf(clone, commit) };
}

export default async function requests(args) {
  const text = { type: 'string' };
  const options = { clones: text, relay: text, side: text, only: { ...text, default: '' }, check: { type: 'boolean' } };
  const { values } = parseArgs({ args, options });
  if (!values.clones || !values.relay)
    return console.log(
      'Give --clones DIR, with a clone of each repository that has its packages installed, and --relay DIR.',
    );
  const relay = resolve(values.relay);
  mkdirSync(relay, { recursive: true });
  const cases = COMMITS.filter((one) => new RegExp(values.only).test(`${one.repository} ${one.commit}`)).map((one) =>
    caseOf(one, values.clones, values.check),
  );
  const sides = {};
  for (const [side, run] of Object.entries({ alone, pawl: governed })) {
    if (values.side && values.side !== side) continue;
    const results = cases.map(async (one) => {
      const result = await run(one, relay);
      const { isRight, isDone, calls, acts } = result;
      const roles = calls.map(({ role }) => role ?? 'agent').join(', ');
      console.log(
        `  ${side}, ${one.name}: ${isDone ? 'done' : 'not done'}, ${isRight ? 'right' : 'not right'}; ${roles}; acts: ${acts}`,
      );
      writeFileSync(join(relay, `${side} ${one.name}.json`), JSON.stringify(result, null, 2));
      return result;
    });
    sides[side] = summaryOf(await Promise.all(results));
  }
  console.table(
    sides.pawl && sides.alone
      ? Object.fromEntries(
          Object.keys(sides.pawl).map((row) => [row, { alone: sides.alone[row], pawl: sides.pawl[row] }]),
        )
      : Object.values(sides)[0],
  );
  if (!sides.pawl || !sides.alone) return;
  const aim = (row, isMet, wanted) => target(row, sides.pawl[row], isMet(sides.pawl[row], sides.alone[row]), wanted);
  aim('right by the hidden tests', (ours, theirs) => ours >= theirs, 'at least as many as alone');
  aim('called done while wrong', (ours, theirs) => ours <= theirs / 2, 'at most half as many as alone');
  aim('median calls', (ours) => ours <= 3, '3');
  aim('median acts of the person', (ours) => ours <= 1, '1');
  aim('refusals of work that passes the hidden tests', (ours) => ours <= 1, 'at most 1 that is wrong');
}
