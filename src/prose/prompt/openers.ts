// The words with which a sentence is opened, and that say nothing of what is wanted: "ok, could you please".
// They are a list, since one pattern of them all takes longer to compile than the hook has.

/** Each of `heads`, followed by each of `tails`. */
const each = (heads: string[], tails: string[]): string[] => heads.flatMap((head) => tails.map((tail) => head + tail));

const GREETINGS = ['hi', 'hey', 'hello', 'yo', 'claude', 'codex', 'thanks', 'thank you', 'please', 'pls', 'plz'];
const REACTIONS = ['ok', 'okay', 'alright', 'great', 'cool', 'nice', 'ugh', 'oh', 'hmm'];
const JOINS = ['so', 'now', 'next', 'then', 'also', 'and', 'actually', 'finally', 'first'];
const SOFTENERS = ['just', 'quickly', 'kindly', 'go ahead and', 'try to', 'time to', "let's", 'lets'];
const LABELS = ['todo', 'task', 'feature request', 'feature', 'bug'];
const POLITE_ORDERS = [
  ...each(each(['can', 'could', 'would', 'will', 'cna', 'coudl'], [' you', ' u', ' we', ' ya']), [' mind', '']),
  ...each(each(['i', 'we'], [' would', "'d", 'd']), [' like to', ' like you to']),
  ...each(each(['i', 'we'], [' want', ' need', ' have']), [' to', ' you to', ' u to']),
  ...each(['we', 'you'], [' should', ' must', ' gotta']),
  ...['i wanna', 'need to', 'help me to', 'help me', 'would it be possible to'],
  ...['any chance you can', 'any chance you could'],
];
/** A phrase comes before any shorter one that it begins with. */
const OPENERS = [GREETINGS, REACTIONS, JOINS, SOFTENERS, LABELS, POLITE_ORDERS].flat();

/** `sentence` is in lower case. */
export function withoutOpeners(sentence: string): string {
  const first = (text: string) => OPENERS.find((one) => text.startsWith(one) && !/\w/.test(text.charAt(one.length)));
  let rest = sentence.replace(/\bhmm+\b/g, 'hmm');
  for (let opener = first(rest); opener; opener = first(rest))
    rest = rest.slice(opener.length).replace(/^[\s,.:!-]+/, '');
  return rest;
}
