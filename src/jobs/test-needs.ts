// A test that fails, or skips itself, only for want of something that pawl kept from it would be excused, and guard nothing.
// So those tests are run once more with all that, and if any then passes, pawl stops and names the least that it needs.
// This is done only on the person's own code. The trial stays in the sandbox and on this machine, and its output is dropped.

import { cpSync, existsSync, lstatSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { type Broken, broken, isBroken } from '../core/outcome.ts';
import { entryFor, networkAllows, networkLine } from '../core/plan/network.ts';
import { CONFIG_FILE } from '../core/plan/paths.ts';
import { fails, type SuiteRun, type TestResult } from '../core/results.ts';
import { untrackedIn } from '../git/worktree.ts';
import { isInside, namesIn } from '../process/files.ts';
import { CONTAINER_SOCKETS, DESKTOP_SOCKETS } from '../process/sandbox/bubblewrap.ts';
import { listeningPorts, listeningSocketFiles } from '../process/sandbox/listeners.ts';
import { realPaths } from '../process/sandbox/sandbox.ts';
import { recoveredIn } from '../proof/retries.ts';
import { runSuite, type Target } from '../proof/run-commands.ts';
import { homesOf } from '../proof/selection.ts';
import { some } from '../prose/phrases.ts';
import { blockedHostsIn } from '../workspace/obstacles.ts';
import type { Rules, Workspace, WorkspaceSettings } from '../workspace/workspace.ts';
import type { JobContext } from './job.ts';

const MOST_BYTES = 50 << 20;
const MOST_FILES = 5000;
const MOST_TEMP_ENTRIES = 200;
const NO_INPUT =
  /(^|\/)(\.pawl|\.git|node_modules|__pycache__|\.\w+_cache|\.DS_Store|\.idea|\.vscode|coverage|\.coverage)$|\.(log|pyc)$/;

type Place = Pick<JobContext, 'workspace' | 'config'>;

/** Something that a test has in the checkout, and lacks in a worktree. */
export interface TestNeed {
  kind: 'ignored file' | 'host' | 'hidden path' | 'variable' | 'no proxy';
  name: string;
}

const asNeeds = (kind: TestNeed['kind'], names: readonly string[]): TestNeed[] =>
  [...new Set(names)].map((name) => ({ kind, name }));
export const namesOf = (needs: readonly TestNeed[], kind: TestNeed['kind']): string[] =>
  needs.flatMap((need) => (need.kind === kind ? need.name : []));

/** Copies ignored files of the checkout into the worktree, as far as the limits go. */
function copyIn({ workspace }: Place, paths: readonly string[]): void {
  let [bytes, files] = [0, 0];
  const fits = (path: string) => {
    const stat = lstatSync(path);
    bytes += stat.size;
    return (
      ++files <= MOST_FILES && bytes <= MOST_BYTES && (stat.isFile() || stat.isDirectory()) && !NO_INPUT.test(path)
    );
  };
  const { root } = workspace.settings.repository;
  const filesFirst = paths.toSorted(
    (a, b) => +lstatSync(join(root, a)).isDirectory() - +lstatSync(join(root, b)).isDirectory(),
  );
  for (const path of filesFirst)
    cpSync(join(root, path), join(workspace.root, path), { recursive: true, filter: fits });
}

/** All that can be given to a test by a line of the config or of `.worktreeinclude`. */
async function keptFromTests({ settings, provisionedPaths }: Workspace): Promise<TestNeed[]> {
  const ignored = await untrackedIn(settings.repository.git, '--ignored', '--exclude-standard');
  const isSupplied = (path: string) => provisionedPaths.some((one) => `${path}/`.startsWith(`${one}/`));
  const { network, credentials = [], sandbox } = settings.policy ?? {};
  const services = network
    ? listeningPorts().filter(({ address, port }) => !networkAllows(network.allowed, address, port))
    : [];
  const inTmp = namesIn('/tmp')
    .map((name) => `/tmp/${name}`)
    .filter((path) => !DESKTOP_SOCKETS.test(path) && !credentials.some((store) => isInside(path, store)));
  // A socket of the desktop's or the system's would let the trial act outside the sandbox.
  const sockets = network
    ? listeningSocketFiles().filter(
        (path) => !DESKTOP_SOCKETS.test(path) && !/^(\/var)?\/run\/(user|dbus|systemd)\//.test(path),
      )
    : [];
  const outOfSight = [...inTmp.slice(0, MOST_TEMP_ENTRIES), ...CONTAINER_SOCKETS, ...sockets];
  return [
    ...asNeeds(
      'ignored file',
      ignored.filter((path) => !NO_INPUT.test(path) && !isSupplied(path)),
    ),
    ...asNeeds('variable', settings.withheld),
    ...asNeeds('no proxy', network ? ['a direct connection'] : []),
    ...asNeeds(
      'host',
      services.map(({ address, port }) => entryFor(address, port)),
    ),
    ...asNeeds('hidden path', [...credentials, ...(sandbox?.hasOwnTmp ? realPaths(outOfSight) : [])]),
  ];
}

function rulesWith({ policy, withheld }: WorkspaceSettings, needs: readonly TestNeed[]): Rules {
  const network = policy?.network && {
    ...policy.network,
    allowed: [...policy.network.allowed, ...namesOf(needs, 'host')],
  };
  return {
    policy: policy && { ...policy, network, readable: [...policy.readable, ...namesOf(needs, 'hidden path')] },
    withheld: withheld.filter((name) => !namesOf(needs, 'variable').includes(name)),
  };
}

/** The fewest of `suspects` that are enough, beside `given`. All of them together are known to be, and none of them not. */
async function leastOf(
  suspects: TestNeed[],
  isEnough: (needs: TestNeed[]) => Promise<boolean>,
  given: TestNeed[] = [],
): Promise<TestNeed[]> {
  if (suspects.length <= 1) return suspects;
  const [first, second] = [suspects.slice(0, suspects.length >> 1), suspects.slice(suspects.length >> 1)];
  for (const half of [first, second]) if (await isEnough([...given, ...half])) return leastOf(half, isEnough, given);
  const ofFirst = await leastOf(first, isEnough, [...given, ...second]);
  return [...ofFirst, ...(await leastOf(second, isEnough, [...given, ...ofFirst]))];
}

/** Some clients follow the sandbox's proxy, and then a mock no longer knows their requests. Some tests read its variables. */
export const withoutProxy = (test: string): string =>
  `unset http_proxy https_proxy HTTP_PROXY HTTPS_PROXY; export NO_PROXY='*' no_proxy='*'; ${test}`;

/** Tests that can't pass, and what would let them. */
export interface Unmet extends Broken {
  needs: readonly TestNeed[];
}

/** Names the tests, what they need, and the lines that give it. */
function explain({ config, workspace }: Place, tests: readonly TestResult[], needs: readonly TestNeed[]): Unmet {
  const { HOME = '/' } = workspace.settings.env;
  const [files, hosts, variables] = [
    namesOf(needs, 'ignored file'),
    namesOf(needs, 'host'),
    namesOf(needs, 'variable'),
  ];
  const paths = namesOf(needs, 'hidden path').map((path) =>
    isInside(HOME, path) ? `~/${relative(HOME, path)}` : path,
  );
  const write = (line: string) => `Write \`${line}\` in ${CONFIG_FILE}.`;
  const listLine = (key: 'readable' | 'secret_variables', added: string[]) =>
    `${key}: [${[...(config[key] ?? []), ...added].join(', ')}]`;
  const parts = [
    {
      names: files,
      why: 'git ignores',
      fix: 'List what the tests need in .worktreeinclude. If a command makes it, name that under "setup" instead.',
    },
    { names: hosts, why: 'the sandbox blocks', fix: write(networkLine([...(config.network ?? []), ...hosts])) },
    { names: paths, why: 'the sandbox hides', fix: write(listLine('readable', paths)) },
    { names: variables, why: 'pawl keeps from commands', fix: write(listLine('secret_variables', variables)) },
    {
      names: namesOf(needs, 'no proxy'),
      why: "the sandbox's proxy stands in the way of",
      fix: write(`test: ${withoutProxy(config.test)}`),
    },
  ].filter(({ names }) => names.length > 0);
  const wanted = parts.map(({ names, why }) => `${some(names)}, which ${why}`).join(', and ');
  return { ...cannotGuard(tests, wanted, parts.map(({ fix }) => fix).join('\n')), needs };
}

const cannotGuard = (tests: readonly TestResult[], wanted: string, fix: string): Unmet => ({
  needs: [],
  ...broken(
    `${some(tests.map(({ id }) => id))} ${tests.some(fails) ? 'fails' : 'is skipped'} for want of ${wanted}. Such a test would guard nothing.\n${fix}`,
  ),
});

/** No trial reaches another machine or uncovers a key, so these needs are known only where a test's own failure names them. */
function namedInFailures(place: Place, failures: readonly TestResult[]): Unmet | undefined {
  const { policy } = place.workspace.settings;
  const { network, hidden = [] } = policy ?? {};
  const hostsOf = ({ message = '' }: TestResult) =>
    network ? blockedHostsIn(message).filter((host) => !networkAllows(network.allowed, host, 443)) : [];
  const blocked = failures.filter((test) => hostsOf(test).length > 0);
  if (blocked.length > 0) return explain(place, blocked, asNeeds('host', blocked.flatMap(hostsOf)));

  const keyOf = ({ message = '' }: TestResult) =>
    hidden.find((path) => message.includes(path) && existsSync(path) && !isInside(path, place.workspace.root));
  const locked = failures.filter(keyOf);
  const fix = `No setting uncovers that. Leave the test out of "test", or write \`sandbox: off\` in ${CONFIG_FILE}.`;
  return locked.length > 0
    ? cannotGuard(
        locked,
        `${some([...new Set(locked.flatMap((test) => keyOf(test) ?? []))])}, which the sandbox always hides`,
        fix,
      )
    : undefined;
}

/** Says what failing tests lack in a worktree, if that is why they fail. */
export async function unmetNeeds(place: Place, target: Target, suite: SuiteRun): Promise<Unmet | undefined> {
  const { workspace, config } = place;
  const { policy, withheld } = workspace.settings;
  // Most suites skip something, so that is looked into only where the config keeps something from them.
  const keepsSomething = withheld.length > 0 || policy?.network !== undefined || (policy?.credentials ?? []).length > 0;
  // One that can't reach its database, or lacks its settings, may end before any test has run.
  const whole: TestResult = { id: 'The suite', name: 'The suite', status: 'failed', message: suite.output };
  const hasCrashed = suite.tests.length === 0 && suite.record.exitCode !== 0;
  const failures = hasCrashed
    ? [whole]
    : suite.tests.filter((test) => fails(test) || (keepsSomething && test.status === 'skipped'));
  if (failures.length === 0) return undefined;
  const selection = suite.selectable && !hasCrashed ? homesOf(failures) : undefined;
  const mendedBy = (needs: readonly TestNeed[]) =>
    workspace.under(rulesWith(workspace.settings, needs), async () => {
      await workspace.prepare(target.commit);
      copyIn(place, namesOf(needs, 'ignored file'));
      const trial = { ...target, selection, reuse: true, alone: true, log: undefined };
      const test = namesOf(needs, 'no proxy').length > 0 ? withoutProxy(config.test) : config.test;
      const run = await runSuite(workspace, { ...config, test }, trial);
      if (!hasCrashed || isBroken(run)) return recoveredIn(run, failures);
      return run.record.exitCode === 0 || run.tests.some(({ status }) => status === 'passed') ? failures : [];
    });
  const suspects = await keptFromTests(workspace);
  const mended = suspects.length > 0 ? await mendedBy(suspects) : [];
  // A test that fails only among the others passes when it is run alone, with or without all that.
  if (mended.length === 0 || (await mendedBy([])).length >= mended.length) return namedInFailures(place, failures);

  const isEnough = async (needs: TestNeed[]) => (await mendedBy(needs)).length >= mended.length;
  const mentioned = suspects.filter(({ name }) => mended.some(({ message = '' }) => message.includes(basename(name))));
  const likeliest = mentioned.length > 0 && (await isEnough(mentioned)) ? mentioned : suspects;
  return explain(place, mended, await leastOf(likeliest, isEnough));
}
