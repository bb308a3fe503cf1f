// The commands that may run a project's tests, the likeliest first.

import { posix } from 'node:path';
import { declaredByCi, declaredForPython } from './declared.ts';
import { filesUnder, inFolder, type Listing, nodePackageOf, scriptsNamed, targetsNamed } from './listing.ts';

interface Stack {
  manifest: RegExp;
  testFile: RegExp;
  /** A command of CI's that runs this stack's tests. */
  inCi: RegExp;
  commands(listing: Listing, ofCi: string[]): string[];
}

/** These need a browser or a deployment, or never end. */
const NO_PLAIN_SUITE =
  /e2e|playwright|cypress|--watch\b|:watch|--no-run|-bench|-fuzz|--doc\b|--collect-only|--target\b/;

function forNode(listing: Listing, ofCi: string[]): string[] {
  const { manager, scripts, hasWorkspaces } = nodePackageOf(listing);
  const has = (path: string) => listing.paths.includes(path);
  const { test = '' } = scripts;
  // `bun test` is Bun's own runner, whatever the script says.
  const own = manager === 'bun' && test !== 'bun test' ? 'bun run test' : `${manager} test`;
  const others = scriptsNamed(listing, /^(test:(unit|run|ci)|unit|jest|vitest|mocha)$/).map(({ command }) => command);
  const ofScripts = [...(test && !test.includes('no test specified') ? [own] : []), ...ofCi, ...others];
  const candidates: [boolean, string][] = [
    [has('turbo.json'), 'turbo run test'],
    [has('nx.json'), 'nx run-many --target=test'],
    [has('pnpm-workspace.yaml'), 'pnpm --recursive --no-bail test'],
    [manager === 'bun', 'bun test'],
    [hasWorkspaces, 'npm test --workspaces --if-present'],
  ];
  const ofFiles = candidates.flatMap(([applies, command]) => (applies ? command : []));
  return NO_PLAIN_SUITE.test(test) ? [...ofScripts.slice(1), ...ofFiles, own] : [...ofScripts, ...ofFiles];
}

const PYTHON_TESTS = /^(\w+=\S+ )*python3 (-m (pytest|unittest|django test)|\S*(manage\.py test|runtests\.py))\b/;
/** The files that `detectTestCommand` may read, for a caller that has to fetch them first. */
export const mayTellOfTheSuite = (path: string): boolean =>
  /^\.github\/workflows\/|^\.gitlab-ci\.yml$/.test(path) ||
  ['package.json', 'Makefile', 'Cargo.toml', ...PYTHON_SETTINGS].includes(path.replace(/^[^/]+\//, ''));

export const PYTHON_SETTINGS = [
  'pyproject.toml',
  'setup.cfg',
  'tox.ini',
  'Pipfile',
  'requirements.txt',
  'requirements-dev.txt',
];

const TOX_ENVIRONMENTS = ['py', 'py3', ...[14, 13, 12, 11, 10, 9].map((minor) => `py3${minor}`)];

function forPython(listing: Listing, ofCi: string[]): string[] {
  const { paths, read } = listing;
  const usesPytest =
    paths.some((path) => /(^|\/)(conftest\.py|pytest\.ini)$/.test(path)) ||
    PYTHON_SETTINGS.some((name) => read(name)?.includes('pytest'));
  const manage = paths.find((path) => /^([^/]+\/)?manage\.py$/.test(path));
  // Django looks for tests under the folder that it is run in.
  const django = manage ? [`python3 ${manage} test${manage.includes('/') ? ` ${posix.dirname(manage)}` : ''}`] : [];
  const loose = ['tests', 'test'].find(
    (folder) => paths.some((path) => path.startsWith(`${folder}/`)) && !paths.includes(`${folder}/__init__.py`),
  );
  const commands = [
    ...ofCi,
    ...declaredForPython(listing).filter((command) => PYTHON_TESTS.test(command) && !NO_PLAIN_SUITE.test(command)),
    ...(usesPytest ? ['python3 -m pytest', ...django] : [...django, 'python3 -m pytest']),
    `python3 -m unittest${loose ? ` discover -s ${loose}` : ''}`,
  ];
  // The tests' packages may be installed only where tox has put them.
  const ofTox = TOX_ENVIRONMENTS.find((name) => read(`.tox/${name}/pyvenv.cfg`) !== undefined);
  const [first = '', ...others] = commands;
  return ofTox ? [first, first.replace('python3 ', `.tox/${ofTox}/bin/python `), ...others] : commands;
}

function forJvm({ paths }: Listing, ofCi: string[]): string[] {
  const candidates: [RegExp, string][] = [
    [/^pom\.xml$/, 'mvn --batch-mode test'],
    [/^mvnw$/, './mvnw --batch-mode test'],
    [/^gradlew$/, './gradlew test'],
    [/^(gradlew|\w+\.gradle(\.kts)?)$/, 'gradle test'],
  ];
  return [...candidates.flatMap(([file, command]) => (paths.some((path) => file.test(path)) ? command : [])), ...ofCi];
}

const STACKS: readonly Stack[] = [
  {
    manifest: /^package\.json$/,
    testFile: /[._-](test|spec)\.[cm]?[jt]sx?$|(^|\/)(tests?|__tests__)\/.*\.[cm]?[jt]sx?$/,
    inCi: /^(npm|pnpm|yarn|bun)( run)? test\b(?!\S*(types?|lint|size|browser))|^(npx|pnpm|yarn)( exec)? (jest|vitest|mocha)\b/,
    commands: forNode,
  },
  {
    manifest: /^Cargo\.toml$/,
    testFile: /\.rs$/,
    inCi: /^cargo (test|nextest run)\b(?!.* (--release|--no-default-features|-p|--package|--test|--lib|--manifest-path)\b)/,
    commands: ({ read }, ofCi) => [
      ...ofCi,
      /^\[workspace\]/m.test(read('Cargo.toml') ?? '') ? 'cargo test --workspace' : 'cargo test',
    ],
  },
  {
    manifest: /^go\.mod$/,
    testFile: /_test\.go$/,
    inCi: /^go test\b(?!.* -run\b).* \.\/\.\.\.( |$)/,
    commands: (_, ofCi) => [...ofCi, 'go test ./...', 'go test -short ./...'],
  },
  {
    // Where both Maven and Gradle can build a project, they run the same tests.
    manifest: /^(pom\.xml|gradlew|(build|settings)\.gradle(\.kts)?)$/,
    testFile: /src\/\w*[tT]est\//,
    inCi: /^(mvn|\.\/mvnw) (?!.*\b(deploy|install|release|sonar)\b).*\btest\b|^(gradle|\.\/gradlew) \S*[tT]est\w*$/,
    commands: forJvm,
  },
  {
    manifest: /^(pyproject\.toml|setup\.(py|cfg)|pytest\.ini|tox\.ini|manage\.py|Pipfile|requirements\.txt)$/,
    testFile: /(^|\/)(test_[^/]*|[^/]*_test|tests)\.py$/,
    inCi: PYTHON_TESTS,
    commands: forPython,
  },
];

/** Whether a command names some of Python's tests, as one of CI's several jobs may. `-m 'not slow'` doesn't count. */
export const mayRunOnlySome = (command: string): boolean =>
  /-m (pytest|unittest)( -\S+)* (-k |-m (?!.?not )|(?!discover|.?not )[^-\s])/.test(command);

/** One stack in one folder, such as a backend beside a frontend. */
export interface Suite {
  folder: string;
  commands: string[];
}

const MOST_SUITES = 3;
const SIDE_FOLDER =
  /(^|\/)(\.|_?(docs?|examples?|samples?|demos?|bench\w*|fuzz|e2e|tests?|testdata|fixtures|vendor|third_party|tools|scripts|website|site)(\/|$))/;

function foldersOf({ paths }: Listing, { manifest }: Stack): string[] {
  const folders = paths.filter((path) => manifest.test(posix.basename(path))).map(posix.dirname);
  return [...new Set(folders)]
    .filter((folder) => folder === '.' || (!folder.includes('/') && !SIDE_FOLDER.test(folder)))
    .sort();
}

/** A repository's suites. One that has test files comes before one that only has a manifest, which is kept only where it is alone. */
export function suitesOf(listing: Listing): Suite[] {
  const declared = declaredByCi(listing).filter(({ command }) => !NO_PLAIN_SUITE.test(command));
  const found = STACKS.flatMap((stack) => {
    const suites = foldersOf(listing, stack).flatMap((folder) => {
      const own = filesUnder(listing, folder);
      const ofCi = declared.filter((one) => one.folder === folder && stack.inCi.test(one.command));
      const commands = stack.commands(own, ofCi.map(({ command }) => command).slice(0, 1));
      const tests = own.paths.filter(
        (path) => stack.testFile.test(path) && !/(^|\/)(testdata|fixtures)\//.test(path),
      ).length;
      return commands.length > 0 ? { folder, commands, tests } : [];
    });
    // What a stack's root runs takes in the folders under it.
    return suites[0]?.folder === '.' ? suites.slice(0, 1) : suites;
  });
  const tested = found
    .filter(({ tests }) => tests > 0)
    .sort((a, b) => +(b.folder === '.') - +(a.folder === '.') || b.tests - a.tests);
  const has = (pattern: RegExp) => listing.paths.some((path) => pattern.test(path));
  const lastResorts = [
    ...(found.length === 0 && has(/(^|\/)(test_[^/]*|[^/]*_test)\.py$/)
      ? forPython(
          listing,
          declared.map(({ command }) => command).filter((one) => PYTHON_TESTS.test(one)),
        )
      : []),
    ...targetsNamed(listing, /^test$/).map(({ command }) => command),
    ...(found.length === 0 && has(/(^|\/)test\/.*\.[cm]?js$|[._-]test\.[cm]?js$/) ? ['node --test'] : []),
  ];
  const likely = tested.length > 0 ? tested : found.filter(({ folder }) => folder === '.').slice(0, 1);
  // Where no stack has tests at the root, a Makefile there knows best.
  const isForMake = tested[0]?.folder !== '.' && targetsNamed(listing, /^test$/).length > 0;
  const ofMake = {
    folder: '.',
    commands: [
      'make test',
      ...likely.slice(0, 1).flatMap(({ folder, commands }) => commands.map((one) => inFolder(folder, one))),
    ],
  };
  const [first = { folder: '.', commands: [] }, ...others] = isForMake && found.length > 0 ? [ofMake] : likely;
  return [first, ...others]
    .slice(0, MOST_SUITES)
    .map(({ folder, commands }, at) => ({
      folder,
      commands: [
        ...new Set([...commands.map((command) => inFolder(folder, command)), ...(at === 0 ? lastResorts : [])]),
      ],
    }))
    .filter(({ commands }) => commands.length > 0);
}

/** The command that most likely runs a project's suite, where there is no chance to try several. */
export const detectTestCommand = (listing: Listing): string | undefined => suitesOf(listing)[0]?.commands[0];
