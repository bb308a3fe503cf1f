import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

export const ROOT = join(import.meta.dirname, '../..');
export const TOOLS = join(ROOT, 'tests/tools/node_modules');
export const VENV = join(ROOT, '.cache/venv');
/** A virtualenv with Django, Poetry and pytest-cov. */
export const STACKS = join(ROOT, '.cache/stacks');
export const METRICS = join(ROOT, '.cache/metrics');
export const CLAUDE = join(TOOLS, '@anthropic-ai', `claude-code-${process.platform}-${process.arch}`, 'claude');

const platform = `${process.platform}-${process.arch}`;
export const OPENCODE = join(TOOLS, `opencode-${platform}`, 'bin/opencode');
export const OPENCODE_2 = join(TOOLS, `@opencode/cli-${platform}`, 'bin/opencode');
/** The newest long-term release of Node, beside the one that runs the tests. */
export const LTS = join(ROOT, '.cache/node/bin/node');
export const BUN = join(TOOLS, `@oven/bun-${platform.replace('arm64', 'aarch64')}`, 'bin');
export const CODEX = join(TOOLS, '.bin/codex');

const runs = (program, ...args) => spawnSync(program, args, { stdio: 'ignore' }).status === 0;

export const BROWSER = ['chromium', 'chromium-browser', 'google-chrome'].find((name) =>
  runs('sh', '-c', `command -v ${name}`),
);

export const ACTIONLINT = join(ROOT, '.cache/actionlint/bin/actionlint');

const debian = existsSync('/usr/lib/postgresql')
  ? readdirSync('/usr/lib/postgresql').map((version) => `/usr/lib/postgresql/${version}/bin`)
  : [];
const holding = (program, dirs) =>
  [...dirs, ...process.env.PATH.split(':')].find((dir) => existsSync(join(dir, program))) ?? '/nowhere';
export const POSTGRES = holding('initdb', debian);
export const TEMPORAL = join(holding('temporal', [join(ROOT, '.cache/temporal/bin')]), 'temporal');
export const GH = join(holding('gh', [join(ROOT, '.cache/gh/bin')]), 'gh');
export const GLAB = join(holding('glab', [join(ROOT, '.cache/glab/bin')]), 'glab');

export const NEXTEST = holding('cargo-nextest', [join(ROOT, '.cache/nextest/bin')]);
export const GRADLE = join(holding('gradle', [join(ROOT, '.cache/gradle/bin')]), 'gradle');
/** A Maven repository with all that the sample project needs, so that no test waits for a download. */
export const MAVEN_REPOSITORY = join(ROOT, '.cache/maven');

/** What some tests need beyond Node and git. */
export const NEEDS = {
  runners: () => existsSync(join(TOOLS, 'jest')),
  claude: () => existsSync(CLAUDE),
  codex: () => existsSync(join(TOOLS, '@openai', `codex-${platform}`)),
  opencode: () => existsSync(OPENCODE),
  'opencode 2': () => existsSync(OPENCODE_2),
  nextest: () => existsSync(NEXTEST),
  gradle: () => existsSync(GRADLE) && runs('java', '-version'),
  gh: () => existsSync(GH),
  glab: () => existsSync(GLAB),
  tmux: () => runs('tmux', '-V'),
  sklearn: () => runs(join(METRICS, 'bin/python'), '-c', 'import importlib.metadata as m; m.version("scikit-learn")'),
  pytest: () => existsSync(join(VENV, 'bin/pytest')),
  stacks: () => existsSync(join(STACKS, 'bin/poetry')),
  bun: () => existsSync(join(BUN, 'bun')),
  sandbox: () => process.platform === 'darwin' || runs('bwrap', '--ro-bind', '/', '/', '--unshare-pid', 'true'),
  browser: () => BROWSER !== undefined,
  actionlint: () => existsSync(ACTIONLINT),
  postgres: () => existsSync(POSTGRES) && runs('openssl', 'version'),
  temporal: () => existsSync(TEMPORAL) && runs('openssl', 'version'),
  landlock: () => runs('perl', '-e', 'exit(syscall(444, 0, 0, 1) < 4)'),
  bash: () => runs('bash', '--version'),
  zsh: () => runs('zsh', '--version'),
  fish: () => runs('fish', '--version'),
  lts: () => runs(LTS, '--version'),
  go: () => runs('go', 'version'),
  cargo: () => runs('cargo', '--version'),
  maven: () => existsSync(join(MAVEN_REPOSITORY, 'complete')),
};

export function openBrowser() {
  const { chromium } = createRequire(`${TOOLS}/`)('playwright-core');
  return chromium.launch({
    executablePath: spawnSync('sh', ['-c', `command -v ${BROWSER}`], { encoding: 'utf8' }).stdout.trim(),
    args: ['--no-sandbox'],
  });
}
