import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { stringify } from 'yaml';
import type { Config } from '../core/plan/config.ts';
import { networkLine } from '../core/plan/network.ts';
import { CONFIG_FILE } from '../core/plan/paths.ts';
import { Stop } from '../core/stop.ts';
import { decode, shellQuote } from '../core/text.ts';
import { HOSTS } from '../hosts/registry.ts';
import { isManifest } from '../manifests/changes.ts';
import { which } from '../process/env.ts';
import { writeWhole } from '../process/files.ts';
import { detectTestCommand } from '../runners/detect.ts';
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

const pathsOf = async ({ git }: Project): Promise<string[]> =>
  (await git.list(['ls-files', '-z', '--cached', '--others', '--exclude-standard'])).filter(
    (path) => !/(^|\/)(node_modules|site-packages)\//.test(path),
  );

/** A second host reviews, where there is one, since a model is slow to see its own mistakes. */
async function template(project: Project, test: string): Promise<string> {
  const { env } = project;
  const installed = KNOWN.filter(({ program }) => which(program, env));
  const [first = KNOWN[0], second = first] = installed;
  const hosts = [
    ...[first, second].flatMap(({ reaches }) => reaches?.(env) ?? []),
    ...registriesOf(project, await pathsOf(project)),
  ];
  return `version: 1
${stringify({ test }, { lineWidth: 0 })}# checks: [npm run lint]  # must exit 0 before a task lands
# setup: npm ci           # prepares a worktree; by default it gets a copy of this checkout's packages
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
async function detectIn(project: Project, dir = project.root): Promise<string | undefined> {
  const { root } = project;
  const read = (path: string) =>
    statSync(join(root, path), { throwIfNoEntry: false })?.isFile()
      ? decode(readFileSync(join(root, path)))
      : undefined;
  const own = await pathsOf(project);
  for (let folder = relative(root, realpathSync(dir)); !/^(\.?|\.\..*)$/.test(folder); folder = dirname(folder)) {
    const inside = own.filter((path) => path.startsWith(`${folder}/`)).map((path) => path.slice(folder.length + 1));
    const isPackage = inside.some((path) => !path.includes('/') && isManifest(path));
    const workspaceFiles = own.filter((path) => /^(pnpm-lock\.yaml|yarn\.lock)$/.test(path));
    const listing = { paths: [...inside, ...workspaceFiles], read: (path: string) => read(join(folder, path)) };
    const command = isPackage ? detectTestCommand(listing) : undefined;
    if (command) return `cd ${shellQuote(folder)} && ${command}`;
  }
  return detectTestCommand({ paths: own, read });
}

/** A repository has one config, at its root, wherever pawl is run. */
export const configPathFrom = ({ root }: Project, dir: string): string =>
  relative(realpathSync(dir), join(root, CONFIG_FILE));

/** Writes the config, unless there is one already. */
export async function init(
  project: Project,
  test: string | undefined,
  dir = project.root,
): Promise<{ created: boolean; config: Config } | Stop> {
  const { root } = project;
  const created = !existsSync(join(root, CONFIG_FILE));
  if (created) {
    const command = test ?? (await detectIn(project, dir));
    if (!command?.trim()) {
      return new Stop(
        'input',
        "pawl can't tell how this project's tests are run.",
        'Name the command: pawl init --test "<command>"',
      );
    }
    writeWhole(join(root, CONFIG_FILE), await template(project, command));
  }
  const config = readConfig(root);
  return config instanceof Stop ? config : { created, config };
}

/** For a command that needs no `init`: the config if there is one, and otherwise the defaults. */
export async function configOrDefault(project: Project): Promise<Config | Stop> {
  if (existsSync(join(project.root, CONFIG_FILE))) return readConfig(project.root);
  return configIn(new Map([[CONFIG_FILE, stringify({ test: (await detectIn(project)) ?? 'true' })]]));
}
