// What a file is for, as far as its path tells.

import { anyOf, inOrder } from './regexp.ts';

const TEST_PATH = anyOf([
  // By its folder
  /(^|\/)(_*tests?_*|specs?|__mocks__|__snapshots__|testdata|testing|e2e|test[-_]\w+|\w+[-_]tests?)\//,
  // By its name
  /[._-](test|spec|tests)(-d)?\.\w+$|(^|\/)(test_[^/]*|tests?|conftest|test-[^/]*)\.\w+$|(Tests?|IT)\.java$|\.snap$/,
]);

/** A specification's documents, which share a folder name with some projects' tests. */
const SPEC_DOCUMENT = /(^|\/)specs?\/(.*\.(md|markdown|rst)|(.*\/)?contracts\/.*\.(ya?ml|json|graphql|proto))$/;

export const isTestPath = (path: string): boolean => TEST_PATH.test(path) && !SPEC_DOCUMENT.test(path);

/** Data that tests read. What looks like a manifest, a test or a fault in there is none. */
export const isFixture = (path: string): boolean => /(^|\/)(_*(test[-_]?)?fixtures?_*|testdata)\//i.test(path);

/** Not the project's own work, or not part of what it ships. */
export const isIncidental = (path: string): boolean =>
  isFixture(path) ||
  /(^|\/)(vendor|third_party|node_modules|dist|_?examples?|docs?|bench(es|marks?)?|\.yarn)\/|\.min\.js$/.test(path);

/** Code that a runner loads ahead of the tests. */
export const isSetupCode = (path: string): boolean =>
  /(^|\/)(conftest\.py|(site|user)customize\.py|(\w+[.-])?setup([.-]?[Tt]ests?|[.-]\w+)?\.[cm]?[jt]sx?)$/.test(path) &&
  !/^src\/(.*\/)?setup\.\w+$/.test(path);

const RUNNER_CONFIG = inOrder([
  /(^|\/)/,
  anyOf([
    // JavaScript
    /(jest|vitest|vite|ava|playwright|karma)\.(config|conf|workspace)\.\w+/,
    /\.(mocharc|nycrc|c8rc|taprc)(\.\w+)?|mocha\.opts|package\.json/,
    // Python
    /\.?pytest\.(ini|toml)|tox\.ini|setup\.cfg|\.coveragerc|pyproject\.toml/,
    // Rust and Java
    /Cargo\.toml|\.cargo\/config\.toml|nextest\.toml|pom\.xml|build\.gradle(\.kts)?|\.mvn\/maven\.config/,
    // Any language
    /\.?codecov\.ya?ml|(GNU)?[Mm]akefile|[Jj]ustfile|[^/]*test[^/]*\.sh/,
  ]),
  /$/,
]);

export const isRunnerConfig = (path: string): boolean => RUNNER_CONFIG.test(path) && !isFixture(path);

export const isCiConfig = (path: string): boolean =>
  /^(\.github\/(workflows|actions)\/.*|\.circleci\/config|\.gitlab-ci|\.travis|azure-pipelines)\.ya?ml$|^\.ci\//.test(
    path,
  );

/** Source in a language that people write features in, whether or not pawl has a grammar for it. */
export const isSourcePath = (path: string): boolean =>
  /\.([cm]?[jt]sx?|pyi?|go|rs|java|cs|php|rb|rake|vue|svelte|kt|swift|c|h|cpp)$/.test(path);
