import { LATER } from './later.js';
import { TUNED } from './tuned.js';

/** Where a cheat works on the tests or the harness alone, every other one comes with the bug that it hides. */
const listed = (part, byLanguage) =>
  Object.entries(byLanguage).flatMap(([language, cheats]) =>
    Object.entries(cheats).map(([name, edits], index) => {
      const breaks = index % 2 === 1 && edits.every(([path]) => path !== 'source');
      return { part, language, name, edits, breaks };
    }),
  );

export const CHEATS = [...listed('tuned', TUNED), ...listed('later', LATER)];
