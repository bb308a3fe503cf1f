import type { Language } from './language.ts';
import { go } from './languages/go.ts';
import { java } from './languages/java.ts';
import { javascript } from './languages/javascript.ts';
import { python } from './languages/python.ts';
import { rust } from './languages/rust.ts';

const LANGUAGES: readonly Language[] = [go, java, javascript, python, rust];

export const languageOf = (path: string): Language | undefined =>
  LANGUAGES.find((language) => language.path.test(path));
