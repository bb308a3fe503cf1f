import { type FinalResults, Parser, type Result } from 'tap-parser';
import { type Reported, type Runner, Unreadable } from './runner.ts';

function collect(parser: Parser, above: string[], tests: Reported[]): void {
  parser.on('child', (child: Parser) => collect(child, [...above, child.name].filter(Boolean), tests));
  // tape and its kin name the group of the points that follow in a comment.
  let group: string[] = [];
  parser.on('comment', (comment: string) => {
    group = /^# (Subtest|time=)/.test(comment) ? [] : [comment.replace(/^#\s*/, '').trim()];
  });
  parser.on('assert', ({ ok, id, name, skip, todo, diag }: Result) => {
    const status = skip || todo ? 'skipped' : ok ? 'passed' : 'failed';
    const titles = [...above, ...group, name || `test ${id}`];
    tests.push({
      titles,
      status,
      message: diag
        ? Object.entries(diag)
            .map((pair) => pair.join(': '))
            .join('\n')
        : undefined,
    });
  });
}

export const tap: Runner = {
  id: 'tap',
  fallback: true,

  read(_site, output) {
    if (!/^(TAP version \d+|1\.\.\d+)/m.test(output)) return undefined;
    // A command that runs several files prints one stream after another.
    const planFirst = output.search(/^1\.\.\d/m) < output.search(/^(not )?ok\b/m);
    const between = /^TAP version/m.test(output)
      ? /^(?=TAP version \d)/m
      : planFirst
        ? /^(?=1\.\.\d)/m
        : /(?<=^1\.\.\d+\n)/m;
    const tests: Reported[] = [];
    for (const stream of output.split(between).filter((part) => /^(not )?ok\b|^1\.\.[1-9]|^Bail out!/m.test(part))) {
      const parser = new Parser();
      collect(parser, [], tests);
      parser.on('complete', ({ bailout, plan, count }: FinalResults) => {
        if (bailout) throw new Unreadable('the TAP stream bailed out');
        if (plan.end !== count) tests.push({ titles: ['TAP plan'], status: 'unloaded', message: stream.slice(-4000) });
      });
      parser.end(stream);
    }
    return tests;
  },
};
