import { git } from './rig.js';

export const isTest = (path) =>
  /(^|\/)(tests?|__tests__|specs?|testdata|testing)\/|[._-](test|spec)(-d)?\.\w+$|(^|\/)(test_[^/]*|conftest)\.py$|(^|\/)test\.\w+$|Tests?\.java$/.test(
    path,
  );

export const isCode = (path) => /\.([cm]?[jt]sx?|py|go|rs|java)$/.test(path);

/** The commits of a range that have one parent, newest first, each with the paths that it changed. */
export function commitsOf(repo, ...range) {
  const log = git(
    repo,
    '-c',
    'core.quotePath=false',
    'log',
    '--no-merges',
    '--min-parents=1',
    '--no-renames',
    '--name-only',
    '--format=%x00%H %s',
    ...range,
  );
  return log
    .split('\0')
    .slice(1)
    .map((entry) => {
      const [first, ...paths] = entry.split('\n').filter(Boolean);
      const [id, ...subject] = first.split(' ');
      return { id, subject: subject.join(' '), paths };
    });
}
