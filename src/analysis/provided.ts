import { posix } from 'node:path';
import { matches } from '../patterns/globs.ts';

const ENDINGS = [
  '',
  '.js',
  '.ts',
  '.mjs',
  '.cjs',
  '.mts',
  '.cts',
  '.jsx',
  '.tsx',
  '.json',
  '.py',
  '/index.js',
  '/index.ts',
  '/__init__.py',
  '/x.go',
];

const withoutEnding = (path: string): string => path.replace(/(\/index|\/__init__)?\.\w+$/, '');

/** Every way to spell a module's path from some folder on: `a/b/c`, `b/c`, `c`. */
const tailsOf = (parts: readonly string[]): string[] => parts.map((_, index) => parts.slice(index).join('/'));

/** Whether `module`, as an import in one of `importers` names it, could be one of `files`. */
export function provided(module: string, files: readonly string[], importers: readonly string[]): boolean {
  const python = importers.some((path) => path.endsWith('.py')) && /^[\w.]+$/.test(module);
  const stem = python ? module.replaceAll('.', '/') : module.replace(/\.([cm]?[jt]sx?|json)$/, '');
  const relative = /^\.\.?(\/|$)/.test(stem);
  if (!python && !relative && !stem.includes('/')) return false;

  // An import root, a build folder, a path alias and Go's module prefix all differ from the file's path only at the front.
  const translated = /^[@~#]|(^|\/)(dist|build|lib|out)\//.test(stem) || importers.some((path) => path.endsWith('.go'));
  const whole = relative ? importers.map((path) => posix.join(posix.dirname(path), stem)) : [stem];
  const tails = translated ? tailsOf(stem.replace(/^#/, '').split('/')) : python ? [stem] : [];

  return files.some((pattern) => {
    const fixed = pattern.replace(/[*?{].*/, '');
    if (whole.some((path) => ENDINGS.some((ending) => matches([pattern], path + ending)))) return true;
    // Python reports the first part of a dotted name that it can't find, which may be a package still to be made.
    if (tails.some((end) => `/${withoutEnding(fixed)}/`.includes(`/${end}/`))) return true;
    // A glob or a folder can hold any module at all, so long as the import is of the project's own code.
    const open = fixed !== pattern || !/\.\w+$/.test(pattern);
    return open && (translated || (python && `/${fixed}/`.includes(`/${stem.split('/')[0]}/`)));
  });
}
