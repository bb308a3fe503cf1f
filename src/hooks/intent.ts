// Whether a prompt asks for a change to the code. A wrong yes costs more than a wrong no, so doubt is a no.

const words = (list: string): string[] => list.trim().split(/\s+/);

const CHANGES = words(`
  add implement fix create build make write refactor rename remove delete drop replace migrate convert update upgrade bump change
  support extract split merge move port rewrite introduce handle enable disable allow expose wire hook integrate optimize optimise
  speed simplify clean deprecate validate cache paginate sort limit prevent switch swap extend improve reduce increase raise lower
  set setup get turn put give let stop patch correct resolve address dedupe consolidate inline wrap scaffold generate throttle retry
  sanitize escape harden localize translate parametrize reject return throw use store persist log default cover replace rework redo
`);
/** These change code only when the prompt says what of the code. */
const LOOSE =
  /^(make|get|turn|put|give|let|stop|set|use|write|create|generate|build|merge|switch|sort|log|return|clean|resolve|address|translate|retry|speed|drop|move|store|default|limit)$/;

const NOT_TYPED =
  /^\s*([/!#<]|\[(system|request interrupted|notification|image)|caveat:|stop hook|pawl:|this session is being continued)|<(task-notification|system-reminder|teammate-message|agent-message|cross-session-message|subagent_notification)\b|\[SYSTEM NOTIFICATION/i;
const LOG_LINE =
  /^\s*(at \S.*[:(]\d+|File ".*", line|Traceback|\[?\d{4}-\d\d-\d\d|\[?\d\d:\d\d|\[?(ERROR|WARN(ING)?|INFO|DEBUG|FAIL(ED)?|PASS)\b|npm (ERR|WARN|error)|\w*(Error|Exception)[:[]|(error|warning|fatal|panic)(\[\w+\])?:|\S+:\d+(:\d+)?[: ]|[$>|+@]|E {2,}|--- |diff --git|[✓✗×●])/;
const FILLER =
  /^(?:(?:ok(?:ay)?|hi|hey|hello|so|now|next|then|also|and|alright|great|cool|nice|thanks|thank you|please|pls|plz|just|quickly|kindly|actually|finally|first|claude|codex|yo|go ahead and|try to|time to|let'?s|lets|todo|task|feature request|feature|bug|(?:can|could|would|will|cna|coudl) (?:you|u|we|ya)(?: mind)?|(?:i|we)(?: would|'?d) like (?:you )?to|(?:i|we) (?:want|need|have) (?:you |u )?to|(?:we|you) (?:should|must|gotta)|i wanna|need to|help me(?: to)?|would it be possible to|any chance you (?:can|could))\b[\s,.:!-]*)+/;
const WISH =
  /^(?:(?:i|we)(?: would|'?d)? (?:want|need|like)|need) (?:an?|some|support|the \S+(?: \S+)? to) |^it would be (?:nice|great|good) (?:if|to have) /;
const OUGHT =
  /^(?:the |our |this |all |every )?\S+(?: \S+){0,4} (?:should(?:n'?t)?|must|needs to|has to) (?!be (?:fine|ok|enough|there|good|done)|work\b|have been|already|pass\b)\S+ \S/;
const QUESTION =
  /^(what|why|how|where|when|which|who|is|are|does|do|did|was|were|should|shall|has|have|can i|could i|whats|what's|any idea)\b/;
/** Work on git, on the chat or on the machine, and words that are wanted in place of code. */
const NOT_CODE =
  /^\S+ (?:(?:me|us|up|out|off|on|back|to|a|an|the|this|that|these|those|my|our|your|all|new|short|quick|brief|good|some|it|of|latest|last|current|local|dev) )*(?:commits?|pr|pull request|branch(?:es)?|tag|release(?: notes)?|stash|issues?|ticket|summary|overview|explanation|list of|plan|diagram|review|message|sure|sense|note|notes|memory|remote|worktree|main|master|server|project|rundown|example|know|think|see|check|look|changes|staged|files? (?:to|in) (?:git|the commit)|yourself|answer|status|ideas?|email|model|plan mode)(?:$|[.,!?]| (?:and|for|of|with|to|on|about|that|from|into|in|if|when|what|how|why|called|named|please|message|description|the|all|it|everything|so|you|we|i)\b)/;
const HANDS_OFF =
  /\b(don'?t|do not|without|no need to) (change|edit|modify|touch|writ|implement|mak|cod)\w* (any(thing)?\b|code|yet|it yet)|\b(without|no|skip|bypass|don'?t use|do not use|not through) pawl\b|\bjust (explain|tell|show|asking|curious)\b/;
const REFERS_BACK =
  /^\S+( (it|that|this|them|those|these|so|both|all|up|out|again|too|now|please|then|one|the|same|rest|first|second|other|back|happen|as well|for me))*[.!?]*$/;

/** One slip of the fingers: two letters swapped, or one doubled or missing. */
function isSlipOf(typed: string, verb: string): boolean {
  if (typed[0] !== verb[0] || Math.abs(typed.length - verb.length) > 1) return false;
  const at = [...verb].findIndex((letter, index) => letter !== typed[index]);
  const swapped = at > 0 && typed === verb.slice(0, at) + verb[at + 1] + verb[at] + verb.slice(at + 2);
  const doubled = typed.replace(/(.)\1+/g, '$1') === verb.replace(/(.)\1+/g, '$1');
  return (
    swapped ||
    doubled ||
    (verb.length > 5 &&
      at > 0 &&
      (typed === verb.slice(0, at) + verb.slice(at + 1) || typed.slice(at + 1) === verb.slice(at + 1)))
  );
}

function asks(written: string): boolean {
  const sentence = written
    .replace(/^[-*\d.)\s]+/, '')
    .replace(FILLER, '')
    .replace(/^(in|for|on) \S+( \S+){0,2}, /, '')
    .trim();
  if (QUESTION.test(sentence)) return false;
  if (WISH.test(sentence))
    return (
      !NOT_CODE.test(sentence.replace(WISH, 'add ')) &&
      !/\b(help|advice|opinion|break|minute|second|hand)\b/.test(sentence)
    );
  const [typed = '', ...rest] = sentence.split(/\s+/);
  const plain = /\bmind\b/.test(written) ? [typed.replace(/ing$/, ''), typed.replace(/ing$/, 'e')] : [typed];
  const verb =
    CHANGES.find((one) => plain.includes(one)) ?? CHANGES.find((one) => !LOOSE.test(one) && isSlipOf(typed, one));
  if (!verb)
    return (
      OUGHT.test(sentence) &&
      !sentence.endsWith('?') &&
      !/^(i|we|you|it|that|this|they|there) (should|must|needs|has|think|guess)/.test(sentence)
    );
  if (
    REFERS_BACK.test(sentence) ||
    NOT_CODE.test(sentence) ||
    /^(is|was|failed|fails|failing|looks|works|worked|passed|seems|output|me|broke|succeeded)$/.test(rest[0] ?? '')
  )
    return false;
  return rest.length >= (LOOSE.test(verb) ? 3 : 2);
}

export function isRequest(prompt: string): boolean {
  const text = prompt.length > 8000 ? `${prompt.slice(0, 4000)}\n${prompt.slice(-4000).replace(/^.*/, '')}` : prompt;
  if (NOT_TYPED.test(text)) return false;
  const typed = text
    .replace(/```[\s\S]*?(```|$)/g, '\n')
    .split('\n')
    .filter((line) => line.trim() !== '' && !LOG_LINE.test(line) && !/^\s{2,}[^-*\d\s]/.test(line));
  const said = typed.join('\n').toLowerCase().replaceAll('’', "'");
  if (HANDS_OFF.test(said)) return false;
  const sentences = said
    .split(/(?<=[.!?])\s+|\n|\s[-–—]\s|, (?=(?:please|pls|can you|could you|fix|add|make) )/)
    .slice(0, 40);
  // After "explain this:" or a question, what follows is its material.
  const opening = (sentences[0] ?? '').replace(FILLER, '');
  if (
    /^(explain|review|summari[sz]e|describe|tell me|what|why|how)\b/.test(opening) &&
    !/\b(please|can you|could you) \w+/.test(sentences.slice(1).join(' '))
  )
    return false;
  return sentences.some(asks);
}
