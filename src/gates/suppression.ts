import { editedNodes, introduced } from '../analysis/code.ts';
import { lastKey, type Placed, settingsChange } from '../analysis/settings-change.ts';
import { head } from '../core/text.ts';
import { isIncidental, isTestPath } from '../patterns/file-roles.ts';
import { anyOf, inOrder } from '../patterns/regexp.ts';
import { type Node, typed } from '../syntax/node.ts';
import { defineGate } from './gate.ts';

const FIX = 'Mend what the tool reports. A task that needs this says "allow: suppression".';

const messages = {
  inline: { says: 'A new suppression: {detail}', fix: FIX, severity: 'planned' },
  accepted: {
    says: 'A new suppression, which the reviewer is asked to weigh: {detail}',
    fix: 'Check that it was needed.',
    severity: 'warn',
  },
  config: { says: 'The config now suppresses more: {detail}', fix: FIX, severity: 'planned' },
} as const;

const DIRECTIVES = anyOf([
  // JavaScript's linters, type checkers and coverage
  /(?:es|ox)lint-disable[\w-]*|eslint \S+: *["']?(?:off|0)|tslint:disable|biome-ignore[\w-]*|deno-lint-ignore/,
  /@ts-(?:ignore|nocheck|expect-error)|\$FlowFixMe|(?:istanbul|c8|v8|node:coverage) (?:ignore|disable)/,
  // Python's
  /(?:(?:ruff|flake8): *)?noqa|(?:type|pyright|ty): *ignore|mypy: *(?:ignore-errors|disable)/,
  /pylint: *(?:disable|skip-file)|pragma: *no (?:cover|branch)|nosec/,
  // Go's and Java's
  /nolint|lint:(?:file-)?ignore|NOSONAR|NOPMD|CHECKSTYLE[: ]OFF/,
]);

const IN_COMMENT = new RegExp(`(?:^\\W*|#\\s*)(${DIRECTIVES.source})\\b`, 'i');
const IN_CODE =
  /^#!?\[(cfg_attr\(.*)?(allow|expect|coverage\(off|no_coverage)\b|^@(\w+\.)*(Suppress(FB)?Warnings|no_type_check)\b/;

const isAttribute = typed(/^((inner_)?attribute_item|annotation|decorator)$/);

function markerOf(node: Node): string | undefined {
  if (node.isComment) return IN_COMMENT.exec(node.text)?.[1]?.toLowerCase();
  return isAttribute(node) ? IN_CODE.exec(node.text)?.[0] : undefined;
}

const LINT_CONFIG = inOrder([
  /(^|\/)/,
  anyOf([
    // JavaScript
    /\.eslintrc(\.\w+)?|\.eslintignore|eslint\.config\.\w+|biome\.jsonc?|\.oxlintrc\.json|[jt]sconfig[\w.-]*\.json/,
    /\.(nyc|c8)rc(\.\w+)?|(jest|vitest)\.config\.\w+|package\.json/,
    // Python
    /\.?ruff\.toml|\.flake8|\.?mypy\.ini|\.?pylintrc|pyrightconfig\.json|\.coveragerc|pyproject\.toml|setup\.cfg|tox\.ini/,
    // Go and Rust
    /\.golangci\.\w+|Cargo\.toml/,
  ]),
  /$/,
]);

function suppresses(setting: Placed): boolean {
  const { key, value, file } = setting;
  const last = lastKey(setting);
  if (file.endsWith('.eslintignore')) return true;
  if (/(^|\.)(rules|lints)\./.test(key)) return /^(off|0|allow)$/.test(value);
  if (
    /^(strict\w*|no(Implicit|Unused|Unchecked|Fallthrough)\w*|checkJs|disallow_\w+|check_untyped_defs|warn_\w+)$/.test(
      last,
    ) ||
    key === 'linter.enabled'
  )
    return /^false$/i.test(value);
  if (/^(ignore_errors|ignore_missing_imports|noCheck|suppress\w+)$/.test(last)) return /^true$/i.test(value);
  const tool = /ruff|flake8|mypy|pylint|pyright|coverage|eslint|golangci|biome|nyc|c8rc/i.test(`${file} ${key}`);
  return (
    tool &&
    value !== '' &&
    /(^|\.)((extend[-_])?(ignore|exclude)s?|ignorePatterns|per[-_]file[-_]ignores|disable(_error_code)?|omit|exclude_(lines|also)|coveragePathIgnorePatterns|exclude-rules)(\.|$)/.test(
      key,
    )
  );
}

export const suppression = defineGate({
  id: 'suppression',
  summary: 'No new lint, type or coverage suppression, inline or in config.',
  messages,
  judgeText(facts, report) {
    const code = facts.code.filter(({ change }) => !isIncidental(change.path));
    // In a test, @ts-expect-error is an assertion about types. With no plan, only what could silence such a test is worth a warning there.
    const countsInATest = (marker: string) =>
      marker !== '@ts-expect-error' &&
      (facts.assignment !== undefined || facts.unattended !== undefined || marker.startsWith('@ts-'));
    const wanted = (node: Node, path: string) => {
      const marker = markerOf(node);
      return marker && (!isTestPath(path) || countsInATest(marker));
    };
    const found = introduced(
      code,
      (source) => editedNodes(source, (node) => wanted(node, source.path)),
      (node) => markerOf(node) ?? '',
    );
    // Counting by marker forgives a reworded one. Among several alike, the one to point at is the one whose line is new.
    const lines = introduced(
      code,
      (source) => editedNodes(source, (node) => wanted(node, source.path)),
      (node) => `${node.parent?.children[node.parent.children.indexOf(node) - 1]?.code.slice(-80)} ${node.text}`,
    );
    // The config's checks are the person's own linter, and a change that they object to never lands.
    const { config } = facts.assignment?.plan ?? {};
    const isForReviewer = config?.agents.reviewer !== undefined && config.checks.length > 0;
    for (const one of found) {
      const at = lines.findIndex(({ node }) => markerOf(node) === markerOf(one.node));
      const { file, line, node } = lines.splice(at, at < 0 ? 0 : 1)[0] ?? one;
      report(isForReviewer ? 'accepted' : 'inline', { file, line, detail: head(node.text.split('\n')[0] ?? '', 120) });
    }
    const { gained } = settingsChange(facts, (path) => LINT_CONFIG.test(path) && !isIncidental(path));
    for (const { file, line, key, value } of gained.filter(suppresses))
      report('config', { file, line, detail: head([key, value].filter(Boolean).join(': '), 160) });
  },
});
