import { posix } from 'node:path';
import * as z from 'zod';
import type { FileChange } from '../core/change.ts';
import type { Finding } from '../core/finding.ts';
import { parseJson } from '../core/text.ts';
import { isTestPath } from '../patterns/file-roles.ts';
import { matches } from '../patterns/globs.ts';
import { commandsIn } from '../syntax/shell.ts';

const INTERPRETER = /^((ba|z|da)?sh|source|\.|node|tsx|deno|bun|python[\d.]*|ruby|perl|php)$/;
const PREFIX = /^(\w+=.*|env|exec|time|npx|command|if|then|else|do|!)$/s;
const CHECKING = /check|verify|test|spec|expect|golden|valid|until|done/i;
const MOST_DEPTH = 4;

const manifest = z.object({ scripts: z.record(z.string(), z.string()).catch({}) }).catch({ scripts: {} });
const scriptsIn = (text: string | undefined) => manifest.parse(parseJson(text ?? '')).scripts;

/** What a command is made of, and so what may not change if its passing is to mean anything. */
export interface CheckParts {
  files: string[];
  /** The names of the scripts of package.json that it runs. */
  scripts: string[];
}

/** Each command from its program on. */
const programsIn = (script: string): string[][] =>
  commandsIn(script).map(({ words }) =>
    words.slice(
      Math.max(
        0,
        words.findIndex((word) => !PREFIX.test(word)),
      ),
    ),
  );

/** Follows a command through scripts and package scripts. A file that it only examines, such as the source, is no part. */
export async function partsOf(until: string, read: (path: string) => Promise<string | undefined>): Promise<CheckParts> {
  const scripts = scriptsIn(await read('package.json'));
  const [files, named] = [new Set<string>(), new Set<string>()];
  const follow = async (line: string, depth: number): Promise<void> => {
    for (const [program = '', ...args] of depth > MOST_DEPTH ? [] : programsIn(line)) {
      const operands = args.filter((word) => !word.startsWith('-')).map((word) => posix.normalize(word));
      if (program === 'make') files.add('Makefile');
      if (/^(npm|pnpm|yarn|bun)$/.test(program)) {
        const script = (operands.find((word) => !/^run(-script)?$/.test(word)) ?? '').replace(/^t$/, 'test');
        for (const name of [`pre${script}`, script, `post${script}`]) named.add(name);
        await follow(scripts[script] ?? '', depth + 1);
      }
      const script = program.includes('/')
        ? posix.normalize(program)
        : INTERPRETER.test(program)
          ? operands[0]
          : undefined;
      const runs =
        script !== undefined &&
        /^[\w./-]+$/.test(script) &&
        !/^(\/|\.\.)/.test(script) &&
        (CHECKING.test(script) || !/^(src|lib|app)\//.test(script));
      for (const path of [
        ...(runs ? [script] : []),
        ...operands.filter((word) => /^[\w./-]+\.\w+$/.test(word) && (isTestPath(word) || /expect|golden/i.test(word))),
      ]) {
        const text = files.has(path) ? undefined : await read(path);
        if (text !== undefined) files.add(path);
        if (text !== undefined && /\.sh$|^#!.*\b(ba|z|da)?sh\b/.test(path.endsWith('.sh') ? path : text))
          await follow(text, depth + 1);
      }
    }
  };
  await follow(until, 0);
  return { files: [...files], scripts: [...named] };
}

/** A loop's agent may not edit the check that ends it, nor pawl's own files. */
export function checkEdits({ files, scripts }: CheckParts, until: string, changes: readonly FileChange[]): Finding[] {
  const rescripted = ({ path, before, after }: FileChange) =>
    path === 'package.json' && scripts.some((name) => scriptsIn(before)[name] !== scriptsIn(after)[name]);
  return changes
    .filter((change) => matches([...files, '.pawl'], change.path) || rescripted(change))
    .map(({ path }) => ({
      gate: 'harness',
      severity: 'block',
      file: path,
      message: `${path} is part of the check \`${until}\`, and was changed.`,
      fix: 'Leave the check as it is, and change the code. If the check is wrong, say so in PAWL_ASK.md.',
    }));
}
