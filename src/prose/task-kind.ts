import { isSourcePath } from '../patterns/file-roles.ts';
import { anyOf, inOrder } from '../patterns/regexp.ts';
import { mentionsIn } from './mentions.ts';

// What kind of task an imported item is, as far as its words tell. In doubt it is a feature, which has the most to prove.

/** A `tests` item is a chore that writes only tests. */
export type ItemKind = 'feature' | 'refactor' | 'chore' | 'tests' | 'check' | 'manual';

const starts = (...patterns: RegExp[]): RegExp => inOrder([/^/, anyOf(patterns)], 'i');

const BUILDS = starts(
  /(implement|add|create|build|write|support|allow|enable|expose|handle|develop|extend|introduce)\b/,
);

const FOR_A_PERSON = anyOf(
  [
    /^manual(ly)?\b|\bmanual(ly)? (\w+ ){0,2}(test|verif|check|review|QA|valid|inspect|confirm)|\b(manually|by hand|visually)\W*$/,
    /^(visual(ly)?|user acceptance|usability|exploratory|cross-browser|smoke) (test|verif|check|inspect|review|regression)/,
    /^(test|verify|check|try|confirm)\b.*\b(on|in|with|across) (an? |all |different |real |the )*(browsers?|devices?|phones?|staging|production|screen readers?)\b/,
    /^(obtain|get|request|ask|secure|gather|collect)\b.*\b(approval|sign-?off|access|credentials|api keys?|feedback|permission)\b/,
    /^(sign up|purchase|buy|contact|announce|interview|schedule an? |hold an? |meet with|demo to|present to)/,
    /^(create|register|open) (an? |the )?(\w+ )?(pull request|PR|domain name|developer account)\b/,
    /^(cut|publish|ship)\b.{0,30}\b(release|pypi|npm|v\d+\.\d+)/,
    /^(deploy|publish|release|submit|roll ?out)\b.*\b(to|on) (the )?(production|staging|npm|pypi|crates|\w+( web)? store|marketplace)/,
    /^(merge (the )?(PR|pull request|branch|to main)|(peer|code|security|design) review\W*$|tag (the |a )?release|monitor\b.*\bproduction)/,
  ],
  'i',
);

const NAMES_A_PART =
  /\b(pull request|PR|account) (\w+ )?(module|class|function|endpoint|service|component|model|handler|page|form|client|template|view)\b/i;

const TOOLS = anyOf(
  [
    /\b(tests?|suite|lint(er|ers|ing)?|type[- ]?check(s|er|ing)?|builds?|compil\w+|coverage|regressions?|checks|CI)\b/,
    /\b(pytest|ruff|mypy|eslint|tsc|jest|vitest|clippy|prettier|npm|pnpm|yarn|cargo|validate)\b/,
  ],
  'i',
);
/** A label, and not an order such as "Checkpoint the state to disk". */
const CHECKPOINT = /^(final )?(checkpoint( \d+)?\s*($|[-:–—(])|(verification|validation)\W*$)/i;
const RUNS = starts(/(re-?)?run\b|execute\b/);
/** "Run the tests on every push" asks for a change to how they are run. */
const CHANGES_HOW =
  /\b(in parallel|automatically|on (every|each)|nightly|in (the )?(CI|pipeline)|whenever|in a sandbox)\b/i;
const VERIFIES = starts(/(verify|confirm|validate|check|ensure|make sure)\b/);
const PASSES =
  /\b(pass(es|ing)?|succeeds?|green|clean(ly)?|no (new )?(\w+ )?(regressions?|errors?|failures?|warnings?)|coverage)\b/i;
const TESTING_SECTION = /\b(test(s|ing)?|validation|verification|QA|quality)\b/i;

const WRITES_TESTS = anyOf(
  [
    inOrder([
      /^((write|add|create|implement|update|extend|expand|develop|fix|port|migrate) )?/,
      // Up to three words that say which tests, such as "unit and integration".
      /((?!(and|with|for|to|in|of|add|implement|create|build)\b)[\w/-]+,? (and (?!test\b))?){0,3}/,
      /(tests?|testing)\b(?! (mode|button|endpoint|runner|connection|generat|result))/,
    ]),
    /^cover\b/,
  ],
  'i',
);
const ALSO_BUILDS = /^\w+( \w+)? (and|&) test\b/i;

const RESHAPES = starts(
  /(refactor|rename|restructure|reorgani[sz]e|simplify|consolidate|deduplicate|inline|tidy|clean ?up)\b/,
  /(code )?(cleanup|refactoring)\b/,
  /(update|fix) (\w+ )?imports\W*$/,
  /(update|migrate|convert|rewrite)\b.*\b(preserving|keeping|without changing|with the same) (\S+ ){0,3}behaviou?r/,
  /(extract|move|split)\b.*\b(in)?to\b.*(\b(modules?|files?|class(es)?|functions?|helpers?|components?|packages?|methods?)\b|\/)/,
);
const ADDS_BEHAVIOUR = /\b(to|and) (support|add|allow|accept|handle|enable|return|implement)\b/i;

const DOCS = anyOf(
  [
    /^(document|describe|explain|research|investigate|audit|identify|spike|benchmark|profile the)\b/,
    /^(?!add|impl|creat|buil)(\S+ ){0,2}review\b|\b(architecture|design) (design|doc\w*)\W*$/,
    inOrder([
      /^((add|write|update|create|improve|generate|complete|finali[sz]e|revise) )?((?!(to|for|in|with|that)\b)\S+ ){0,4}/,
      /(docs|documentation|readme|changelog|guide|tutorial|docstrings?|jsdoc|release notes|(code|inline) comments|ADR)\b/,
    ]),
  ],
  'i',
);

/** "Document upload" and "Implement the guide overlay" name features. */
const ONLY_SOUNDS_LIKE_DOCS =
  /^implement\b|^(document|audit|review) (upload|log|trail|queue|manag|stor|view|edit|pars|model|search)/i;

const SETS_UP = starts(
  /run\b.*\b(install|sync)\b/,
  /(set ?up|install|scaffold|bootstrap|upgrade|bump|pin)\b/,
  /(init(iali[sz]e)?|configure)\b.*\b(projects?|repo\w*|packages?|workspace|tool\w*|lint\w*|format\w*|CI|build|environment)\b/,
  /(configure|add|create|update)\b.*\b(eslint|prettier|ruff|mypy|pytest|jest|vitest|vite|webpack|tailwind|docker\w*|pre-commit|github actions)\b/,
  /(create|add|update|establish)\b.{0,40}\b((project|directory|folder|package|module) (structure|skeleton|layout)|director(y|ies)\W*$|scaffold\w*)/,
  /(add|update|remove)\b.{0,60}\b(dev ?)?dependenc(y|ies)\b(?! (inject|graph|track|resol))/,
  /(git|repo\w*|project|workspace) (init\w*|set-?up|scaffold\w*)\b/,
  // Types alone have no behaviour for a test to fail on.
  /(define|create|add)\b.{0,40}\b(typescript (types?|interfaces?)|type (definitions?|hints|annotations))\b/,
  /(remove|delete|drop)\b.*\b(unused|dead|old|legacy|obsolete|deprecated|files?|imports?)\b/,
);
const NAMES_MORE_THAN_FILES = /^(implement|develop|build)\b.*\b(system|feature|support|handling|logic)\b/i;
const HAS_WORK_BELOW = /^\s*([-*+]|\d+[.)])\s+(implement|write (unit )?tests)\b/im;

const isCode = (path: string): boolean =>
  (isSourcePath(path) || !/\.\w+$|file$/.test(path)) &&
  !/(\.config\.\w+|\.d\.ts|__init__\.py|\.\w+(rc|ignore))$/.test(path);

export function kindOf({ title, text, under = '' }: { title: string; text: string; under?: string }): ItemKind {
  const said = title.replace(/[*_]{2}|`/g, '').replace(/^(\[[^\]]*\]\s*|[^\p{L}\p{N}]+)+/u, '');
  const { files, tests } = mentionsIn(title);
  const hasCode = files.some(isCode);
  const builds = BUILDS.test(said);

  if (CHECKPOINT.test(said)) return 'check';
  // "Create a pull request" is an errand. "Create the pull request module in src/pr.py" is not.
  const isErrand = !builds || (/pull request|\bPR\b|account/.test(said) && !hasCode && !NAMES_A_PART.test(said));
  if (FOR_A_PERSON.test(said) && isErrand) return 'manual';
  // Spec Kit's quickstart is a walk through the running product.
  if ((RUNS.test(said) || VERIFIES.test(said)) && /quickstart/i.test(said)) return 'manual';
  if (RUNS.test(said) && TOOLS.test(said)) return CHANGES_HOW.test(said) ? 'chore' : 'check';
  if (VERIFIES.test(said) && TOOLS.test(said) && PASSES.test(said)) return 'check';
  if (ALSO_BUILDS.test(said)) return 'feature';
  if (!hasCode && (WRITES_TESTS.test(said) || (tests.length > 0 && files.length === 0 && !builds))) return 'tests';
  // To verify a behaviour is to write a test of it. "Verify each signature" may as well ask for code.
  if (
    VERIFIES.test(said) &&
    !hasCode &&
    (TESTING_SECTION.test(under) || /^(verify|confirm) that\b|^verify\b.*\b(works|starts|runs)\b/i.test(said))
  )
    return 'tests';
  if (RESHAPES.test(said) && !ADDS_BEHAVIOUR.test(said)) return 'refactor';
  const namesNoCode = files.length > 0 && tests.length === 0 && !hasCode && !NAMES_MORE_THAN_FILES.test(said);
  if (namesNoCode || (DOCS.test(said) && !ONLY_SOUNDS_LIKE_DOCS.test(said))) return 'chore';
  return SETS_UP.test(said) && !HAS_WORK_BELOW.test(text) ? 'chore' : 'feature';
}
