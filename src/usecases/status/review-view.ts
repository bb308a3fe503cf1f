import { changedFunctions, type ProductFunction } from '../../analysis/changed-functions.ts';
import { testsIn } from '../../analysis/task-tests.ts';
import { landingOf } from '../../core/state.ts';
import type { Stop } from '../../core/stop.ts';
import { inert } from '../../core/text.ts';
import { changesBetween } from '../../git/trees.ts';
import type { Project } from '../../project/project.ts';
import { parseChanges } from '../../proof/facts.ts';
import type { Node } from '../../syntax/node.ts';
import type { Routine } from '../../syntax/outline.ts';
import type { Source } from '../../syntax/parse.ts';
import { statusOf } from './status.ts';
import { absent } from './task-view.ts';

// A landed task, criterion by criterion: each with its tests, and the changed code that those run.

export interface Excerpt {
  file: string;
  name: string;
  /** `ran` is set where the task's tests were seen to run the line. */
  lines: { number: number; text: string; ran?: boolean }[];
}

function excerptOf({ path, text }: Source, name: string, node: Node, linesRun?: readonly number[]): Excerpt {
  const own = text.split('\n').slice(node.line - 1, node.line - 1 + node.text.split('\n').length);
  const lines = own.map((line, at) => ({
    number: node.line + at,
    text: inert(line),
    ran: linesRun?.includes(node.line + at),
  }));
  return { file: path, name, lines };
}

/** The changed functions that these tests name, and those that they name in turn. */
function functionsBehind(tests: readonly Routine[], changed: readonly ProductFunction[]): ProductFunction[] {
  const namedIn = ({ tokens }: Node) => changed.filter(({ name }) => tokens.includes(name));
  const reached = new Set(tests.flatMap(({ node }) => namedIn(node)));
  for (const one of reached) for (const next of namedIn(one.node)) reached.add(next);
  return [...reached];
}

export type ReviewView = Exclude<Awaited<ReturnType<typeof reviewView>>, Stop>;

export async function reviewView(project: Project, goal: string, id: string) {
  const landed = landingOf(await project.ledger.state(goal), id);
  const status = (await statusOf(project, goal)).tasks.find((task) => task.id === id);
  if (!landed || !status) return absent(`landed task "${id}" in ${goal}`);
  const { git } = project;
  const isHere = landed.repo === undefined && (await git.commitOf(landed.commit)) !== undefined;
  const code = isHere ? await parseChanges(await changesBetween(git, `${landed.commit}^`, landed.commit)) : [];
  const sources = code.flatMap(({ after }) => after ?? []);
  const changed = changedFunctions(code);

  const criteria = status.criteria.map((criterion) => {
    const own = sources.flatMap((source) =>
      testsIn(source).flatMap((test) => (criterion.tests.includes(test.name) ? { source, test } : [])),
    );
    const named = functionsBehind(
      own.map(({ test }) => test),
      changed,
    );
    const functions = named.length > 0 ? named : changed;
    return {
      ...criterion,
      testCode: own.map(({ source, test }) => excerptOf(source, test.name, test.node)),
      code: functions.map(({ source, name, node }) => excerptOf(source, name, node, landed.linesRun?.[source.path])),
      /** Whether `code` is what its tests call, and not just all that the task changed. */
      isCalled: named.length > 0,
    };
  });
  return { id, title: status.title, commit: landed.commit, isHere, warnings: status.warnings, criteria };
}
