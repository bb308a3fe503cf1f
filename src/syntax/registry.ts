import type { Language } from './language.ts';
import { go } from './languages/go.ts';
import { java } from './languages/java.ts';
import { javascript } from './languages/javascript.ts';
import { python } from './languages/python.ts';
import { rust } from './languages/rust.ts';

const LANGUAGES: readonly Language[] = [go, java, javascript, python, rust];

/** Languages that are read for their facts alone. No gate reads their tests. */
const OTHERS = { 'c-sharp': /\.cs$/, php: /\.php$/, ruby: /\.(rb|rake)$/ };

export const GRAMMARS = [
  ...LANGUAGES.map((language) => ({ language, all: language.grammars })),
  { language: undefined, all: OTHERS },
].flatMap(({ language, all }) => Object.entries(all).map(([name, paths]) => ({ language, name, paths })));

const readerOf = (path: string) => GRAMMARS.find(({ paths }) => paths.test(path));

export const languageOf = (path: string): Language | undefined => readerOf(path)?.language;
export const grammarOf = (path: string): string | undefined => readerOf(path)?.name;
