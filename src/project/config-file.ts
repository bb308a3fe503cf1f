import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { stringify } from 'yaml';
import type { Config } from '../core/plan/config.ts';
import { networkLine } from '../core/plan/network.ts';
import { CONFIG_FILE } from '../core/plan/paths.ts';
import { Stop } from '../core/stop.ts';
import { checkoutFiles } from '../git/working-tree.ts';
import { HOSTS } from '../hosts/registry.ts';
import { isManifest } from '../manifests/changes.ts';
import { which } from '../process/env.ts';
import { writeWhole } from '../process/files.ts';
import { lintersOf } from '../runners/detect/checks.ts';
import { filesUnder, inFolder, type Listing, listingOnDisk } from '../runners/detect/listing.ts';
import { detectTestCommand, type Suite, suitesOf } from '../runners/detect/suites.ts';
import { configIn, readConfig } from './plan-files.ts';
import type { Project } from './project.ts';
import { registriesOf } from './reachable-hosts.ts';

/** In the order that one is chosen. With none installed it is the first, and `doctor` says how to get it. */
const KNOWN = [
  { program: 'claude', entry: '{ host: claude }', reaches: HOSTS.claude.reaches },
  { program: 'codex', entry: '{ host: codex }', reaches: HOSTS.codex.reaches },
  { program: 'opencode', entry: '{ host: opencode }', reaches: HOSTS.opencode.reaches },
  {
    program: 'gemini',
    entry: '{ host: acp, run: gemini --acp, state: .gemini, key_env: GEMINI_API_KEY }',
    reaches: () => ['*.googleapis.com'],
  },
] as const;

export async function listingOf({ git, root }: Project): Promise<Listing> {
  const paths = await checkoutFiles(git);
  return listingOnDisk(
    root,
    paths.filter((path) => !/(^|\/)(node_modules|site-packages)\//.test(path)),
  );
}

/** What a new config says of the project. */
export interface ConfigDraft {
  test: string;
  setup?: string;
  checks: string[];
  /** Checks that were found, and not seen to pass. They are written as a comment. */
  untriedChecks: string[];
  /** Services on this machine that the tests need. */
  services: string[];
}

/** A second host reviews, where there is one, since a model is slow to see its own mistakes. */
export function configText(
  project: Project,
  { paths }: Listing,
  { test, setup, checks, untriedChecks, services }: ConfigDraft,
): string {
  const { env } = project;
  const installed = KNOWN.filter(({ program }) => which(program, env));
  const [first = KNOWN[0], second = first] = installed;
  const hosts = [
    ...[first, second].flatMap(({ reaches }) => reaches?.(env) ?? []),
    ...registriesOf(project, paths),
    ...services,
  ];
  const value = (given: unknown) =>
    stringify(given, { lineWidth: 0, collectionStyle: 'flow', flowCollectionPadding: false }).trim();
  const checksLine =
    checks.length > 0
      ? `checks: ${value(checks)} # must exit 0 before a task lands`
      : `# checks: ${value(untriedChecks.length > 0 ? untriedChecks : ['npm run lint'])}  # must exit 0 before a task lands`;
  const setupLine = setup
    ? `setup: ${value(setup)} # makes generated code afresh for each measurement`
    : "# setup: npm ci           # prepares a worktree; by default it gets a copy of this checkout's packages";
  return `version: 1
${stringify({ test }, { lineWidth: 0 })}${checksLine}
${setupLine}
agents:
  default: ${first.entry} # or any agent: { host: command, run: <command> }
  ${installed.length > 0 ? '' : '# '}reviewer: ${second.entry} # sets an exam for each change, which is how its criteria get proven
one_agent: true # one agent writes a task's tests and its code, and pawl measures the two apart
unlisted_files: note # a task may take an ordinary file that its plan left out, with a note; "ask" asks you first
secrets: hidden # agents and tests can't read the credentials in your home folder
secret_variables: [] # the secret environment variables that they get, beside the agent's own key
# All that agents and tests may reach. pawl names any host that it blocks.
${networkLine([...new Set(hosts)])}
`;
}

/** The suite of the package that `dir` is in, where that has one of its own, and otherwise the repository's. */
export function suitesFrom({ root }: Project, listing: Listing, dir = root): Suite[] {
  for (let folder = relative(root, realpathSync(dir)); !/^(\.?|\.\..*)$/.test(folder); folder = dirname(folder)) {
    const own = filesUnder(listing, folder);
    const isPackage = own.paths.some((path) => !path.includes('/') && isManifest(path));
    const [suite] = isPackage ? suitesOf(own) : [];
    if (suite) return [{ folder, commands: suite.commands.map((command) => inFolder(folder, command)) }];
  }
  return suitesOf(listing);
}

/** A repository has one config, at its root, wherever pawl is run. */
export const configPathFrom = ({ root }: Project, dir: string): string =>
  relative(realpathSync(dir), join(root, CONFIG_FILE));

/** Writes the config that the project's files suggest, unless there is one already. Nothing is run. */
export async function writeFirstGuess(
  project: Project,
  named: string | undefined,
  dir = project.root,
): Promise<{ created: boolean; config: Config } | Stop> {
  const { root } = project;
  const created = !existsSync(join(root, CONFIG_FILE));
  if (created) {
    const listing = await listingOf(project);
    const [suite] = suitesFrom(project, listing, dir);
    const test = named ?? suite?.commands[0];
    if (!test?.trim()) {
      return new Stop(
        'input',
        "pawl can't tell how this project's tests are run.",
        'Name the command: pawl init --test "<command>"',
      );
    }
    const draft = { test, checks: [], untriedChecks: lintersOf(listing, suite?.folder ?? '.'), services: [] };
    writeWhole(join(root, CONFIG_FILE), configText(project, listing, draft));
  }
  const config = readConfig(root);
  return config instanceof Stop ? config : { created, config };
}

/** For a command that needs no `init`: the config if there is one, and otherwise the defaults. */
export async function configOrDefault(project: Project): Promise<Config | Stop> {
  if (existsSync(join(project.root, CONFIG_FILE))) return readConfig(project.root);
  return configIn(new Map([[CONFIG_FILE, stringify({ test: detectTestCommand(await listingOf(project)) ?? 'true' })]]));
}
