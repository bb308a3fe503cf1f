// `check --review`: a reviewer sets an exam for any change. Every objection that counts is a test that fails.

import type { Measured } from '../../analysis/facts.ts';
import type { Finding } from '../../core/finding.ts';
import { type Broken, broken, isBroken } from '../../core/outcome.ts';
import { type Agent, agentFor, type Config } from '../../core/plan/config.ts';
import type { Criteria } from '../../core/plan/criteria.ts';
import { HOST_IDS } from '../../core/plan/hosts.ts';
import { CONFIG_FILE } from '../../core/plan/paths.ts';
import { Stop } from '../../core/stop.ts';
import { head, inert } from '../../core/text.ts';
import type { Git } from '../../git/git.ts';
import { latestCommits } from '../../git/history.ts';
import { diffToRead } from '../../git/trees.ts';
import { HOSTS } from '../../hosts/registry.ts';
import { checkReviewPrompt } from '../../jobs/prompts/review.ts';
import { JOBS } from '../../jobs/registry.ts';
import type { Env } from '../../process/env.ts';
import type { Watcher } from '../../project/progress.ts';
import { type Counterexample, runCounterexample } from '../../proof/exam.ts';
import { type ExamAnswer, NO_VERDICT, objectionsIn, type Review, reviewIn } from '../../proof/exam-answer.ts';
import { type Judgement, judgeWithExam } from '../../proof/judge.ts';
import { outcomeOf } from '../../proof/outcome.ts';
import { runSuite } from '../../proof/run-commands.ts';
import type { RunnableChange } from '../../proof/runnable-change.ts';
import { filesOf } from '../../proof/selection.ts';
import { lastWords } from '../../session/agent.ts';
import { parse } from '../../syntax/parse.ts';

const MOST_MESSAGES = 100;

/** The config's reviewer, or else its default agent, or else the first that is installed. */
export function reviewerFor(config: Config, env: Env): Agent | Stop {
  const installed = HOST_IDS.filter((host) => HOSTS[host].version).map((host) => ({
    ...agentFor({ ...config, agents: {} }, 'reviewer'),
    host,
  }));
  const reviewer =
    config.agents.reviewer ??
    config.agents.default ??
    installed.find((agent) => !HOSTS[agent.host].diagnose(agent, env));
  if (!reviewer)
    return new Stop(
      'broken',
      '--review needs an agent, and none is installed.',
      `Install Claude Code, Codex or OpenCode, or commit a ${CONFIG_FILE} that names agents.reviewer.`,
    );
  const trouble = reviewer.host === 'command' ? undefined : HOSTS[reviewer.host].diagnose(reviewer, env);
  return trouble ? new Stop('broken', trouble.message, trouble.fix) : reviewer;
}

export async function commitMessagesSince(git: Git, base: string): Promise<string> {
  const commits = await latestCommits(git, `${base}..HEAD`, MOST_MESSAGES);
  return inert(
    commits
      .reverse()
      .map(({ message }) => message)
      .join('\n'),
  ).trim();
}

/** Line breaks, emphasis and the kind of quotation mark are no part of the words. */
const bare = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[`*_"'‘’“”]/g, '')
    .replace(/\s+/g, ' ')
    .trim();

const warning = (message: string, fix: string): Finding => ({ gate: 'review', severity: 'warn', message, fix });

/** pawl's own list, and each criterion of the reviewer's whose quotation is really there. */
function criteriaIn({ answers }: Review, words: string, read: Criteria | undefined, isListed: boolean) {
  const isOwn = ({ id, quote }: ExamAnswer) => (isListed || !quote) && read?.list.some((one) => one.id === id);
  const isQuoted = ({ quote = '' }: ExamAnswer) => bare(quote).length >= 4 && bare(words).includes(bare(quote));
  const drawn = answers.filter((answer) => !isOwn(answer));
  const quoted = drawn
    .filter(isQuoted)
    .map(({ id, text, quote = '' }) => ({ id, text: head(inert(text ?? quote), 600), quote: head(inert(quote), 600) }));
  const own = isListed || quoted.length === 0 ? (read?.list ?? []) : [];
  const dropped = drawn.filter((answer) => !isQuoted(answer));
  return { list: [...own, ...quoted], dropped };
}

async function ask(
  { workspace, config, target, facts }: RunnableChange,
  agent: Agent,
  prompt: string,
  number: number,
): Promise<Review | Broken> {
  const result = await JOBS.agent.run(
    { workspace, config, progress() {} },
    {
      agent,
      role: 'reviewer',
      start: { commit: target.commit },
      call: {
        prompt,
        commands: [config.test],
        timeoutMs: agent.timeout,
        files: facts.changes.map(({ path }) => path),
        marks: { PAWL_ROLE: 'reviewer', PAWL_GOAL: '', PAWL_TASK: '', PAWL_ATTEMPT: `${number}` },
      },
    },
  );
  if (isBroken(result)) return result;
  const { run } = result;
  const why = run.failure === undefined ? NO_VERDICT : `The reviewer (${agent.host}) ${run.failure}.`;
  return (
    (run.failure === undefined && reviewIn(run.reply)) ||
    broken([why, lastWords(run), ...(run.exit.obstacles ?? [])].join('\n').trim())
  );
}

/** A test of what worked before must pass on the code as it was. */
async function passesOnBase(change: RunnableChange, { path, text }: Counterexample): Promise<boolean> {
  const { workspace, config, base, before } = change;
  const source = await parse(path, text);
  const selection = before.selectable && source ? filesOf([source]) : undefined;
  const run =
    base &&
    (await runSuite(
      workspace,
      config,
      { ...base, changes: [{ path }], edits: new Map([[path, text]]), selection },
      before,
    ));
  return run !== undefined && outcomeOf(run, before, text).outcome === 'passed';
}

/** The story doesn't cover this behaviour, so the change may be meant to alter it. That is why it only warns. */
async function regressionIn({ regression }: Review, change: RunnableChange, measured: Measured) {
  const test = regression?.counterexample;
  const shown = test && (await runCounterexample(change, measured, test));
  if (!test || shown?.outcome !== 'failed' || !(await passesOnBase(change, test))) return undefined;
  const why = head(inert(regression.why ?? ''), 1000);
  const message = `The reviewer's test passes without this change, and fails with it. ${why}`.trim();
  return {
    test,
    finding: { ...warning(message, 'Mend that, unless the change was meant to do it.'), file: test.path },
  };
}

/** `words` say what the change is for: a story, or its commit messages. */
export async function reviewChange(
  change: RunnableChange,
  measured: Measured,
  agent: Agent,
  words: string,
  { emit }: Watcher,
): Promise<(Judgement & { review: string; regression?: Counterexample }) | Broken> {
  const { git, facts, base, target, config } = change;
  const read = facts.toProve.criteria;
  const isListed = (read?.list.length ?? 0) > 1;
  const diff = await diffToRead(git, base?.tree ?? '', target.tree);
  const prompt = checkReviewPrompt(config.test, words, isListed ? read : undefined, diff);
  emit({ type: 'doing', subject: 'check', what: `the reviewer (${agent.host}) sets an exam` });
  const first = await ask(change, agent, prompt, 1);
  const review = isBroken(first) && !change.workspace.signal.aborted ? await ask(change, agent, prompt, 2) : first;
  if (isBroken(review)) return review;

  emit({ type: 'doing', subject: 'check', what: "running the reviewer's exam" });
  const { list, dropped } = criteriaIn(review, words, read, isListed);
  const toProve = { ...facts.toProve, criteria: { introduction: read?.introduction ?? '', list } };
  // Its word alone refuses nothing here.
  const answers = review.answers
    .filter((answer) => !dropped.includes(answer))
    .map((answer) =>
      answer.met === false && !answer.counterexample ? { ...answer, met: null, mutant: undefined } : answer,
    );
  const regression = await regressionIn(review, change, measured);
  const judgement = await judgeWithExam({ ...change, facts: { ...facts, toProve } }, measured, answers);
  if (isBroken(judgement)) return judgement;
  // Its refusal of the whole change needs no warning where a test of its own fails.
  const isShown = regression !== undefined || judgement.criteria?.some(({ status }) => status === 'unmet') === true;
  const unsupported = [
    ...objectionsIn({ ...review, approve: review.approve || isShown }).map(({ message }) =>
      warning(`With no failing test to show for it, the reviewer says: ${message}`, 'Weigh that yourself.'),
    ),
    ...dropped.map(({ id, text = '' }) =>
      warning(
        `The reviewer's criterion ${id} quotes no words of the story or the commits, and was dropped. ${head(inert(text), 200)}`.trim(),
        'If it is wanted, say so in a story, and give that with --story.',
      ),
    ),
  ];
  const findings = [...judgement.findings, ...(regression ? [regression.finding] : []), ...unsupported];
  return { ...judgement, findings, review: review.reason, regression: regression?.test };
}
