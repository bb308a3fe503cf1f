// Separates what a person typed from the output of a tool that they pasted. Tools give orders too: "Remove unused import".

const STACK_OR_LOG =
  /^\s*(at \S.*[:(]\d+|File ".*", line|Traceback|\[?\d{4}-\d\d-\d\d|\[?\d\d:\d\d|\[?(ERROR|WARN(ING)?|INFO|DEBUG|FAIL(ED)?|PASS)\b)/;
const DIAGNOSTIC =
  /^\s*(npm (ERR|WARN|error|warn|notice)|\w*(Error|Exception|Warning)[:[]|(error|warning|fatal|panic|hint|help|note|remote)(\[\w+\])?:|\S+:\d+(:\d+)?[: ])/;
const SHELL_OR_DIFF = /^\s*([$>|+@❯➜]|\S+@\S+[:$ ].*[$#%] |E {2,}|--- |diff --git|[✓✔✗✖×●⚠])/;

/** A line that begins a command's output. Every line up to the next blank one is then output too. */
const OUTPUT_HEADING =
  /^\s*([$❯➜] \S|\S+@\S+[:$ ].*[$#%] \S|On branch \S+$|commit [0-9a-f]{7,}|Usage: |(added|audited|removed) \d+ packages?|\d+ (\w+ ){0,2}(vulnerabilit|problem))/;
/** A line of `git log --oneline`, or a table's row. */
const LISTING = /^\s*([0-9a-f]{7,40} \S|\S.*\S {3,}\S)/;
/** One line of what git prints, which often begins like an order. */
const GIT_LINES = [
  /^\s*((create|delete) mode \d+ |(rename|copy|rewrite) .*\(\d+%\)$|(modified|deleted|renamed|new file): |\d+ files? changed|\S+ +\| +\d+ [+-])/,
  /^\s*(\[\S+ (\S+ )?[0-9a-f]{7,}\] |Merge (branch '|pull request #|made by|remote-tracking|conflict in)|Revert "|CONFLICT \(|Auto-merging )/,
  /^\s*(Your branch |Switched to |Already (up.to|on )|HEAD |Updating \w+\.\.|Everything up)/,
  /^\s*(Successfully rebased|Deleted branch|Dropped |\w+ objects: |\w+\.\.\w+ +\S+ -> |nothing (added )?to commit|\(?[Uu]se "git )/,
];
/** What a person says right under something that they pasted. */
const ADDRESSED = /^(please|pls|can you|could you|fix (it|this|that|these|them)\b)/i;

const isOutput = (line: string): boolean =>
  [STACK_OR_LOG, DIAGNOSTIC, SHELL_OR_DIFF, LISTING, ...GIT_LINES].some((pattern) => pattern.test(line));
const isIndented = (line: string): boolean => /^\s{2,}[^-*\d\s]/.test(line);

export function typedLines(text: string): string[] {
  if (!text.includes('\n') && !text.includes(':'))
    return [/^\s*[0-9a-f]{7,40} /, ...GIT_LINES].some((pattern) => pattern.test(text)) ? [] : [text];
  const paragraphs = text.replace(/```[\s\S]*?(```|$)/g, '\n\n').split(/\n\s*\n/);
  return paragraphs.flatMap((paragraph) => {
    const lines = paragraph.split('\n').filter((line) => line.trim() !== '');
    const heading = lines.findIndex((line) => OUTPUT_HEADING.test(line));
    const isPasted = (line: string, at: number) =>
      isOutput(line) ||
      isIndented(line) ||
      (heading >= 0 && at >= heading && !ADDRESSED.test(line)) ||
      // Advice stands between the lines of a report, and ends in a command of its own.
      (lines.slice(0, at).some(isOutput) &&
        (lines.slice(at + 1).some(isOutput) || /(run|with|using):?\s*(`.*`\.?)?$/i.test(line)));
    return lines.filter((line, at) => !isPasted(line, at));
  });
}
