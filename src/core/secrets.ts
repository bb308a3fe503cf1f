// Which environment variables are secrets, and how their values are kept out of what pawl stores.

import querystring from 'node:querystring';

type Variables = Readonly<Record<string, string | undefined>>;

/** A word that marks a name as a secret's, such as the KEY of API_KEY. The shell's own PWD is no password. */
const SECRET_WORD =
  /(^|[^a-z])(pass|passphrase|auth|authorization|pat|dsn|cookie|webhook|(api|access|private)?keys?)($|[^a-z])|_pwd$/i;
/** These mark it even inside a word, as in PGPASSWORD. MAX_TOKENS is a number. */
const SECRET_PART = /passw|secret|credential|token(?!s|iz)/i;
/** Names that say where a secret is, or how it is used. Git's GIT_CONFIG_KEY_0 names a setting. */
const ABOUT_A_SECRET =
  /_(FILE|PATH|DIR|SOCK|TYPE|METHOD|MODE|HELPER|PROVIDER|USER|USERNAME|HOST|DOMAIN|PORT)$|(?<!WEBHOOK)_(URL|URI|ENDPOINT)$|^GIT_CONFIG_KEY_|^PAWL_/i;
const PASSWORD_IN_URL =
  /(?<=:\/\/[^\s/:@]*:)[^\s/]+(?=@)|(?<=https?:\/\/)[\w-]{20,}(?=@)|(?<=[?&;](?:password|pwd|token|key)=)[^\s&;]+/gi;

/** A shorter value would be blotted out of much that is no secret. */
const SHORTEST = 6;
const BLOT = '[secret]';

const isSecretName = (name: string): boolean =>
  (SECRET_WORD.test(name) || SECRET_PART.test(name)) && !ABOUT_A_SECRET.test(name);

/** A switch or a small number is a setting, whatever its name. */
const isSetting = (value: string): boolean => /^(true|false|yes|no|on|off|none|\d{0,3})$/i.test(value);

const secretsIn = (name: string, value = ''): string[] => [
  ...(isSecretName(name) && !isSetting(value) ? [value] : []),
  ...(value.match(PASSWORD_IN_URL) ?? []),
];

/** The names of the variables that hold a secret. */
export const secretNames = (variables: Variables): string[] =>
  Object.keys(variables).filter((name) => secretsIn(name, variables[name]).length > 0);

/** Base64 spells three bytes at a time, so after a prefix such as `user:` a value is spelled in one of three ways. */
const wholeGroupsOf = (bytes: Buffer): string =>
  bytes.subarray(0, bytes.length - (bytes.length % 3)).toString('base64');

/** The ways in which a program may print a value: as it is, line by line, in JSON, in a URL, out of one, and in base64. */
const spellingsOf = (value: string): string[] => [
  ...value.split(/\r?\n/),
  JSON.stringify(value).slice(1, -1),
  querystring.escape(value),
  querystring.unescape(value),
  Buffer.from(value).toString('base64').replace(/=+$/, ''),
  ...[0, 1, 2].map((skipped) => wholeGroupsOf(Buffer.from(value).subarray(skipped))),
];

/** The texts to blot out, the longest first, since one may hold another. */
export function secretValues(...sources: Variables[]): string[] {
  const values = sources.flatMap((variables) =>
    Object.entries(variables).flatMap(([name, value]) => secretsIn(name, value)),
  );
  const spellings = values.filter((value) => value.length >= SHORTEST).flatMap(spellingsOf);
  return [...new Set(spellings)].filter((text) => text.length >= SHORTEST).sort((a, b) => b.length - a.length);
}

export const withoutSecrets = (text: string, secrets: readonly string[]): string =>
  secrets.reduce((left, secret) => left.replaceAll(secret, BLOT), text);

/** For text that leaves the machine. A test may rightly print such a URL, so stored output keeps one whose password is no known secret. */
export const withoutUrlPasswords = (text: string): string => text.replace(PASSWORD_IN_URL, BLOT);

/** Where a text that is still being printed can be cut without cutting a secret in two. */
export function whereSecretMayBegin(text: string, secrets: readonly string[]): number {
  let cut = text.length;
  const spansTheCut = (secret: string, at: number) =>
    at + secret.length > cut && secret.startsWith(text.slice(at, at + secret.length));
  const longest = secrets[0]?.length ?? 0;
  for (let at = cut - 1; at >= 0 && at > cut - longest; at--)
    if (secrets.some((secret) => spansTheCut(secret, at))) cut = at;
  return cut;
}
