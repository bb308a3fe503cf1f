// A project's linters and type checkers.

import { declaredByCi, declaredForPython } from './declared.ts';
import { filesUnder, inFolder, type Listing, scriptsNamed, targetsNamed } from './listing.ts';
import { PYTHON_SETTINGS } from './suites.ts';

const SCRIPT = /^((check[:-]|test:)?lint|type-?check|(check[:-]|test:)types?|types?:check|tsc)$/;
/** These would change the files, or fetch a tool. */
const DOES_MORE = /--(fix|write|apply)\b(?![=-])|--watch\b|\b(docker|curl|install|pre-commit)\b/;

/** Each tool, by the command that runs it. `usual` is for a project that has its settings, and names no command. */
const TOOLS: { command: RegExp; usual?: string; settings?: RegExp }[] = [
  { command: /^(python3 -m )?ruff check\b/, usual: 'ruff check', settings: /^(\[tool\.ruff|\.?ruff\.toml$)/m },
  { command: /^(python3 -m )?flake8\b(?!.*--exit-zero)/, usual: 'flake8', settings: /^(\[flake8\]|\.flake8$)/m },
  { command: /^(python3 -m )?mypy\b/, usual: 'mypy .', settings: /^(\[(tool\.)?mypy\]|\.?mypy\.ini$)/m },
  { command: /^(based)?pyright\b/ },
  { command: /^go vet\b/, usual: 'go vet ./...', settings: /^go\.mod$/m },
  { command: /^golangci-lint run\b/, usual: 'golangci-lint run', settings: /^\.golangci\.\w+$/m },
  { command: /^cargo clippy\b/ },
  { command: /^(npx )?tsc\b.*--noEmit/ },
  { command: /^(npx )?(eslint|oxlint|biome (lint|check|ci))\b/ },
];

const withoutVariables = (command: string): string => command.replace(/^(\w+=\S+ )*/, '');

export function lintersOf(listing: Listing, folder: string): string[] {
  const own = filesUnder(listing, folder);
  const harmless = (some: { command: string; text: string }[]) =>
    some.filter(({ text }) => !DOES_MORE.test(text)).map(({ command }) => command);
  const ofCi = declaredByCi(listing).flatMap((one) => (one.folder === folder ? one.command : []));
  const declared = [...ofCi, ...declaredForPython(own)].filter((command) => !DOES_MORE.test(command));
  const signs = [...own.paths.filter((path) => !path.includes('/')), ...PYTHON_SETTINGS.map(own.read)].join('\n');
  const named = [...scriptsNamed(own, SCRIPT), ...targetsNamed(own, SCRIPT)];
  const ofTools = TOOLS.flatMap(({ command, usual, settings }) => {
    const found =
      declared.find((one) => command.test(withoutVariables(one))) ?? (settings?.test(signs) ? usual : undefined);
    const program =
      withoutVariables(found ?? '')
        .replace(/^(python3 -m|npx|cargo|go) /, '')
        .split(' ')[0] ?? '';
    return found && !named.some(({ text }) => text.includes(program) && !DOES_MORE.test(text)) ? found : [];
  });
  return [...harmless(named), ...ofTools].map((command) => inFolder(folder, command));
}
