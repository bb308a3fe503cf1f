// A complaint or a need has no verb to know it by: "the save button does nothing". So a statement is in doubt unless it is plainly
// something else, and the host's model, which has the whole chat, decides.

const QUESTION =
  /^(what|why|how|where|when|which|who|is|are|does|do|did|was|were|should|shall|has|have|can|could|any)('?s)?\b/;
/** An order for work that changes no code. */
const ERRANDS = `run explain show tell list find look read check review compare describe summarise summarize discuss
  commit push pull rebase tag open start give help translate wait hold go keep git`.split(/\s+/);
/** Any verb is an order when its object follows at once. */
const VERB_AND_OBJECT =
  /^(?!(on|in|at|for|with|when|if|after|before|all|half|only|\w+(ing|s))\b)\w+ (the|an?|my|me|that|this|to|for|with|\d+ by) /;
/** "sort order is wrong" begins like an order, and is none. */
const HAS_SUBJECT = /^(\S+ ){1,2}(is|are|was|does|should|has|can|won|keeps|never)(n?'?t)? /;
/** Talk of the people in the chat, and not of the software. */
const PERSONAL =
  /^(i(?! (get|see|keep|can'?t|cannot|expected|want)\b)|my|you(?! can\b)|your|sorry|never ?mind|good|brb|that'?s (all|it|fine|what))\b/;
const WANTS_WORDS =
  /\b(understand|explanation|summary|overview|opinion|advice)\b(?! (page|screen|view|tab|line|row|table|is|shows))/;
const GOOD_NEWS =
  /\b(work(s|ed) (now|fine|great)|that worked|(looks?|sounds|is|be) (good|fine|great|fixed|green|done)|\d+ passed|perfect|love[sd]|makes sense)\b/;

/** `isVerb` knows the verbs of orders that have been found to ask for no change. */
export function mayBeComplaint(sentences: readonly string[], isVerb: (word: string) => boolean): boolean {
  const isOrder = (sentence: string) => {
    const [first = ''] = sentence.split(/[ ,:]/);
    return (ERRANDS.includes(first) || isVerb(first) || VERB_AND_OBJECT.test(sentence)) && !HAS_SUBJECT.test(sentence);
  };
  if (isOrder(sentences[0] ?? '') || [GOOD_NEWS, WANTS_WORDS].some((pattern) => pattern.test(sentences.join(' '))))
    return false;
  return sentences.some(
    (one) => one.split(' ').length >= 3 && !QUESTION.test(one) && !PERSONAL.test(one) && !isOrder(one),
  );
}
