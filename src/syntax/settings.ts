import { XMLParser } from 'fast-xml-parser';
import { type ParseError, parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import { contentOf, isString, type Node } from './node.ts';
import type { Source } from './parse.ts';
import { isLiteral } from './shapes.ts';

/** One value in a config file. `key` is the dotted path to it, with no list positions. */
export interface Setting {
  key: string;
  value: string;
  /** The other plain values of the mapping that holds it, such as the rest of a CI step. */
  beside?: Record<string, unknown>;
}

function flatten(data: unknown, key: string, beside?: Record<string, unknown>): Setting[] {
  if (Array.isArray(data)) return data.flatMap((item) => flatten(item, key, beside));
  if (typeof data !== 'object' || data === null) return [{ key, value: String(data), beside }];
  const own = { ...data };
  return Object.entries(own).flatMap(([name, value]) => flatten(value, key ? `${key}.${name}` : name, own));
}

/** Python's dialect, in which a value goes on over indented lines. */
function fromIni(text: string): Setting[] {
  let [section, key] = ['', ''];
  return text.split('\n').flatMap((line) => {
    const [, title] = /^\[(.+)\]/.exec(line) ?? [];
    const [, name, value = line] = /^([\w.-]+)\s*[=:](.*)/.exec(line) ?? [];
    section = title ?? section;
    key = name ? `${section}.${name}` : key;
    return title || /^\s*([#;]|$)/.test(value) ? [] : { key, value: value.trim() };
  });
}

/** The literals of a config that is a program, each under the keys and variables that lead to it. */
function fromCode(root: Node): Setting[] {
  return root
    .all((node) => (isLiteral(node) || node.type === 'regex') && node.field !== 'key')
    .map((node) => {
      const names = node
        .above()
        .flatMap((above) => above.get('key') ?? (above.type === 'assignment' ? above.get('left') : undefined) ?? []);
      const key = names.reverse().map((name) => (isString(name) ? contentOf(name) : name.text));
      return { key: key.join('.'), value: isString(node) ? contentOf(node) : node.text };
    });
}

/** Every value of a config file, whatever its format. One that can't be parsed has none. */
export function settingsOf(path: string, text: string | undefined, source?: Source): Setting[] {
  if (text === undefined) return [];
  if (source) return fromCode(source.root);
  try {
    if (/\.toml$/.test(path)) return flatten(parseToml(text), '');
    if (/\.xml$/.test(path)) return flatten(new XMLParser({ parseTagValue: false }).parse(text), '');
    if (/\.(ini|cfg)$|\.(coveragerc|flake8)$|pylintrc$/.test(path)) return fromIni(text);
    if (/\.ya?ml$|\.mocharc$/.test(path)) return flatten(parseYaml(text, { logLevel: 'error' }), '');
    if (/\.jsonc?$|rc$/.test(path)) {
      const errors: ParseError[] = [];
      const data: unknown = parseJsonc(text, errors, { allowTrailingComma: true });
      return errors.length > 0 ? [] : flatten(data, '');
    }
  } catch {
    return [];
  }
  // A Makefile, shell script, Gradle build or ignore file: each line under the target or block that it stands in.
  let key = '';
  return text
    .replace(/\\\n\s*/g, ' ')
    .split('\n')
    .flatMap((line) => {
      key = /^([\w.-]+)\s*(?::(?!=)|\{)/.exec(line)?.[1] ?? key;
      return /^\s*(#|\/\/|$)/.test(line) ? [] : { key, value: line.trim() };
    });
}
