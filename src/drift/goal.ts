import { join } from 'node:path';
import { intakeFile, isStory, storiesDir } from '../core/plan/paths.ts';
import { parseStory } from '../core/plan/story.ts';
import { Stop } from '../core/stop.ts';
import { head } from '../core/text.ts';
import type { DriftPlan } from '../outputs/drift.ts';
import { writeWhole } from '../process/files.ts';
import { knownGoals } from '../project/authority.ts';
import { writeFirstGuess } from '../project/config-file.ts';
import { badGoalName, readPlanFiles } from '../project/plan-files.ts';
import type { Project } from '../project/project.ts';

const INTAKE = "# Keep the repository's promises\n\nEach task closes one declaration that `pawl drift` found open.\n";

function hashesLine({ hashes }: DriftPlan): string | false {
  const pairs = Object.entries(hashes).map(([path, hash]) => `${path}=${hash ?? 'none'}`);
  return pairs.length > 0 && `- hashes: ${pairs.join(', ')}`;
}

function taskText(plan: DriftPlan): string {
  const { id, title, kind, files, tests, allow, acceptance, source, line } = plan;
  const fields = [
    `- files: ${(kind === 'chore' ? [...files, ...tests] : files).join(', ')}`,
    kind === 'chore' ? '- kind: chore' : `- tests: ${tests.join(', ')}`,
    allow.length > 0 && `- allow: ${allow.join(', ')}`,
    plan.redTests !== undefined && `- red-tests: ${plan.redTests}`,
    hashesLine(plan),
  ];
  // Quoted, a person's words stay as they are and can't be read as a field.
  const prose = `> ${title}${acceptance.slice(title.length)}\nDeclared at ${source}:${line}.`;
  return `## ${id}: ${head(title, 200)}\n${fields.filter(Boolean).join('\n')}\n\n${prose}\n`;
}

/** Writes plans as tasks of a goal. One that a goal has already is not added again, and only its hashes are renewed. */
export async function writeGoal(
  project: Project,
  goal: string,
  plans: readonly DriftPlan[],
): Promise<{ added: string[]; unconfigured?: Stop } | Stop> {
  const disk = badGoalName(goal) ?? readPlanFiles(project.root, goal);
  if (disk instanceof Stop) return disk;
  const stories = new Map([...disk].filter(([path]) => isStory(path)));
  const tasks = [...stories].flatMap(([path, text]) => parseStory(path, text).tasks);
  const { tasks: records } = await project.ledger.state(goal);
  for (const task of tasks.filter(({ id, lines }) => lines.hashes && !records.get(id)?.landed)) {
    const plan = plans.find(({ id }) => id === task.id);
    const text = stories
      .get(task.story)
      ?.split('\n')
      .map((line, at) => (at + 1 === task.lines.hashes && plan && hashesLine(plan)) || line);
    stories.set(task.story, text?.join('\n') ?? '');
  }

  const taken = new Set(tasks.map(({ id }) => id));
  const fresh = plans.filter(({ id, source }) => !taken.has(id) && !isStory(source));
  const story = `${storiesDir(goal)}/drift.md`;
  if (fresh.length > 0)
    stories.set(story, [`${stories.get(story)?.trimEnd() ?? '# Open promises'}\n`, ...fresh.map(taskText)].join('\n'));
  if (fresh.length > 0 && !disk.has(intakeFile(goal))) writeWhole(join(project.root, intakeFile(goal)), INTAKE);
  for (const [path, text] of stories) if (text !== disk.get(path)) writeWhole(join(project.root, path), text);
  const configured = (await knownGoals(project)).includes(goal) ? await writeFirstGuess(project, undefined) : undefined;
  return { added: fresh.map(({ id }) => id), unconfigured: configured instanceof Stop ? configured : undefined };
}
