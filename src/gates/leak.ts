import { lineAt } from '../core/text.ts';
import { isFixture, isTestPath } from '../patterns/file-roles.ts';
import { escapeRegExp } from '../patterns/regexp.ts';
import { addedLines } from '../syntax/secrets.ts';
import { defineGate } from './gate.ts';

const messages = {
  secret: {
    says: 'This adds a credential ({kind}).{where}',
    fix: 'Take it out of the change and its history, and revoke it if it is real.',
  },
  sample: {
    says: 'This adds what looks like a credential ({kind}), perhaps as test data.{where}',
    fix: 'Check that it guards nothing.',
    severity: 'planned',
  },
  home: {
    says: "This adds a path in somebody's home folder.",
    fix: "Use a path from the repository's root.",
    severity: 'planned',
  },
  state: { says: "{file} is pawl's own state, or a note that was meant for pawl.", fix: 'Remove it from the change.' },
} as const;

const HOME =
  /(?<![\w./:-])(?:\/home\/|\/Users\/|[A-Z]:\\+Users\\+)(?!(?:user(?:name)?|you(?:rname)?|me|name|foo|test|example|runner|node|app|ubuntu|vscode|linuxbrew|Shared|Public)\b)[\w.-]+[/\\]/;
const STATE = /(^|\/)(PAWL_ASK\.md|pawl\/(ledger\.db[\w-]*|objects\/[0-9a-f]{64})|\.pawl\/ledger\.db)$|^ledger\.db$/;

export const leak = defineGate({
  id: 'leak',
  summary:
    "No key, token, home-folder path or piece of pawl's state is in what would be pushed. The secret is never printed.",
  messages,
  judgeText({ changes, secrets, home }, report) {
    for (const { file, line, kind, commit } of new Map(
      secrets.map((one) => [`${one.file} ${one.line} ${one.commit}`, one]),
    ).values()) {
      const sample =
        kind === 'basicauth' ||
        kind.startsWith('database') ||
        (kind === 'privatekey' && (isTestPath(file) || isFixture(file)));
      const where = commit ? ` It is gone from the files, and still in commit ${commit.slice(0, 12)}.` : '';
      report(sample ? 'sample' : 'secret', { file, line: commit ? undefined : line, kind, where });
    }
    for (const change of changes.filter(({ status }) => status !== 'removed')) {
      const { path: file } = change;
      if (STATE.test(file) && change.status === 'added') report('state', { file });
      const added = addedLines(change);
      // Tests of path handling are full of invented homes. There, only the real one counts.
      const own = home && home.length > 1 ? added.search(new RegExp(`(?<![\\w./-])${escapeRegExp(home)}/`)) : -1;
      const at = own >= 0 || isTestPath(file) ? own : added.search(HOME);
      if (at >= 0) report('home', { file, line: lineAt(added, at) });
    }
  },
});
