// Git's own settings, and where they keep a credential.

import { existsSync, statSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { parse as parseShell } from 'shell-quote';
import { Fault } from '../core/stop.ts';
import type { Env } from '../process/env.ts';
import type { Git } from './git.ts';

export interface GitSetting {
  scope: string;
  /** The file that it is in, if it is in one. */
  file?: string;
  key: string;
  value?: string;
}

/** Settings that hold a credential, or say where one is. */
const CREDENTIAL_KEY =
  /^(credential\.|http\.(.*\.)?(extraheader|cookiefile|sslkey)$|core\.(sshcommand|askpass)$)|(token|pass|password|secret)$/i;
const LOGIN_IN_URL = /\/\/[^/\s]+@/;
/** `ssh://git@host` names a user, and proves nothing. */
const SECRET_IN_TEXT = /\/\/[^/\s:]*:[^/\s]+@|https?:\/\/[^/\s]+@|(password|token)=/i;

/** A setting that names a file, with `~` spelt out. */
export function pathSetting(git: Git, key: string): string | undefined {
  const value = git.runSync(['config', '--path', key]);
  return value instanceof Fault ? undefined : value;
}

export async function settingsOf(git: Git): Promise<GitSetting[]> {
  const listed = await git.run(['config', '--list', '--show-scope', '--show-origin', '-z']);
  return [...listed.matchAll(/([^\0]*)\0([^\0]*)\0([^\0\n]*)(?:\n([^\0]*))?\0/g)].map(
    ([, scope = '', origin = '', key = '', value]) => ({
      scope,
      file: origin.startsWith('file:') ? resolve(git.cwd, origin.slice('file:'.length)) : undefined,
      key,
      value,
    }),
  );
}

export const isAboutCredentials = ({ key, value }: GitSetting): boolean =>
  CREDENTIAL_KEY.test(key) || LOGIN_IN_URL.test(`${key} ${value}`);

/** Whether the setting's own text is a credential, as opposed to the name of a helper or a file. */
export const holdsCredential = ({ key, value }: GitSetting): boolean =>
  /(extraheader|token|\.(smtp)?pass|password|secret)$/i.test(key) || SECRET_IN_TEXT.test(`${key} ${value}`);

/** The files that a setting or a variable names. It may also name a program, such as ssh itself, which others need. */
export function filesNamedIn(text: string, { HOME = '/' }: Env): string[] {
  const words = parseShell(text, { HOME }).filter((word) => typeof word === 'string');
  return [text, ...words, ...words.flatMap((word) => word.split(/[\s=]/))]
    .map((word) => word.replace(/^--?[\w-]+=/, '').replace(/^~(?=\/)/, HOME))
    .filter((path) => isAbsolute(path) && !/^\/(usr|s?bin|opt|etc\/ssl\/certs)\//.test(path))
    .filter((path) => existsSync(path) && statSync(path).isFile());
}

const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

/** The user's own settings as the text of one file, less all that is about credentials. */
export const harmlessSettings = (settings: readonly GitSetting[]): string =>
  settings
    .filter((setting) => /^(system|global)$/.test(setting.scope) && !/^include(if)?\./.test(setting.key))
    .filter((setting) => !isAboutCredentials(setting) && !holdsCredential(setting))
    .map(({ key, value = 'true' }) => {
      const [, section, subsection, name] = /^([^.]+)(?:\.(.*))?\.([^.]+)$/s.exec(key) ?? [];
      return `[${section}${subsection === undefined ? '' : ` ${quoted(subsection)}`}]\n${name} = ${quoted(value)}\n`;
    })
    .join('');
