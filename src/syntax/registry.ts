import type { Language } from './language.ts';
import { go } from './languages/go.ts';
import { java } from './languages/java.ts';
import { javascript } from './languages/javascript.ts';
import { python } from './languages/python.ts';
import { rust } from './languages/rust.ts';

const LANGUAGES: readonly Language[] = [go, java, javascript, python, rust];

export const languageOf = (path: string): Language | undefined =>
  LANGUAGES.find((language) => language.path.test(path));

/** Languages that are read for their facts alone. No gate reads their tests. */
const OTHER_GRAMMARS: Record<string, string> = { cs: 'c-sharp', php: 'php', rb: 'ruby', rake: 'ruby' };

export const grammarOf = (path: string): string | undefined =>
  languageOf(path)?.grammar(path) ?? Object.entries(OTHER_GRAMMARS).find(([end]) => path.endsWith(`.${end}`))?.[1];
