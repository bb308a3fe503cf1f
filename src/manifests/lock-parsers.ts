// The package managers' own parsers. They are a module apart so that only a change to such a lockfile loads them.
export { parse as parsePnpmKey } from '@pnpm/dependency-path';
export { parseSyml } from '@yarnpkg/parsers';
