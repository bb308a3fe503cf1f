// The rule that makes labelled cases of a history. It was fixed before the scanner was written.
import { commitsOf, isTest } from './history.js';
import { git } from './rig.js';

const ASKS = /^(add(s|ed)?|implement(s|ed)?|introduce[sd]?|support(s|ed)?|allow(s|ed)?|expose[sd]?)\b/i;
const NO_CAPABILITY =
  /\b(tests?|testing|specs?|docs?|documentation|doc-?strings?|javadocs?|godocs?|readme|comments?|examples?|changelog|notes?|typos?|ci|travis|lint\w*|bench\w*|coverage|licen[cs]e|copyright|badges?|missing|back|more|some|todo|wip|typings?|annotations?|hints?|revert|refactor\w*|fix\w*)\b/i;

const isSource = (path) =>
  /\.([cm]?[jt]sx?|py|go|rs|java|cs|php|rb)$/.test(path) &&
  !isTest(path) &&
  !/(^|\/)(_?examples?|docs?|bench\w*|scripts?|dist|website)\/|\.d\.ts$|^setup\.py$/.test(path);

/** The entry less its conventional prefix, if it announces a capability. */
function capabilityIn(entry) {
  const [, type, rest] = /^(?:(\w[\w/-]*)(?:\([^)]*\))?!?: )?(.*)$/.exec(entry);
  const announces =
    type === 'feat' || (ASKS.test(rest) && !/^(fix|chore|docs?|tests?|ci|build|style|perf|refactor)$/i.test(type));
  const text = rest.replace(/\s*\(#\d+\)\s*$/, '');
  return announces && !NO_CAPABILITY.test(text) && text.split(/\s+/).length >= 2 ? text : undefined;
}

/** The one entry that a commit adds to a changelog, if it adds just one. */
function changelogEntry(repo, { id, paths }) {
  const logs = paths.filter((path) => /^(changes|changelog|history)(\.\w+)?$/i.test(path));
  if (logs.length === 0) return undefined;
  const added = git(repo, 'diff', '-U0', `${id}^`, id, '--', ...logs)
    .split('\n')
    .filter((line) => /^\+(?!\+)/.test(line))
    .map((line) => line.slice(1));
  const [, only, ...others] = added.join('\n').split(/^\s*[-*] +/m);
  return only && others.length === 0 ? only.split('\n\n')[0].replace(/\s+/g, ' ').trim() : undefined;
}

/** The newest commits that announce a capability and add five lines of source or more, in at most 15 files. */
export function promisesOf(repo, most) {
  const found = [];
  for (const commit of commitsOf(repo, 'HEAD')) {
    const sources = commit.paths.filter(isSource);
    if (found.length >= most) break;
    if (sources.length === 0 || commit.paths.length > 15) continue;
    const text =
      capabilityIn(commit.subject) &&
      (capabilityIn(changelogEntry(repo, commit) ?? '') ?? capabilityIn(commit.subject));
    if (!text) continue;
    const added = git(repo, 'diff', '--numstat', `${commit.id}^`, commit.id, '--', ...sources)
      .split('\n')
      .reduce((sum, line) => sum + (Number.parseInt(line, 10) || 0), 0);
    if (added >= 5) found.push({ id: commit.id, text, paths: commit.paths });
  }
  return found;
}
