import { structuredPatch } from 'diff';
import { placeOf } from '../../core/finding.ts';
import { UNLISTED_FILES } from '../../core/plan/allowances.ts';
import { agentFor, hasReviewer, type Role } from '../../core/plan/config.ts';
import { criteriaOf, exampleCommandsOf } from '../../core/plan/criteria.ts';
import { spellDuration } from '../../core/plan/duration.ts';
import { repeatsOf } from '../../core/plan/lanes.ts';
import { intakeFile } from '../../core/plan/paths.ts';
import type { Plan } from '../../core/plan/plan.ts';
import type { Task } from '../../core/plan/task.ts';
import { head } from '../../core/text.ts';
import { pinnedText } from '../../project/authority.ts';
import { count } from '../../prose/phrases.ts';
import type { Proposal } from '../../usecases/approve/approval.ts';
import { bold, columns, dim, green, indent, lines, paragraphs, red, yellow } from './style.ts';

const facts = (entries: [string, readonly (string | undefined)[]][]): string =>
  columns(
    entries.flatMap(([name, values]) => (values.some(Boolean) ? [[dim(name), values.filter(Boolean).join(', ')]] : [])),
  );

/** The prose is shown whole, so each criterion is only named here, by its number and its first words. */
function renderCriteria(task: Task): string {
  const { list, titleOnly } = criteriaOf(task);
  if (titleOnly)
    return task.kind === 'feature' ? yellow('It has no criteria, so only its title says what to prove.') : '';
  if (list.length > 1 && list.every(({ id, text }) => task.prose.includes(`${id}. ${text}`)))
    return dim(`pawl will look for proof of each of those ${list.length} criteria.`);
  const named = list.map(({ id, text }) => `${id}. ${head(text.replace(/\n.*/s, ''), 70)}`);
  return list.length === 1
    ? dim('That is its one criterion.')
    : lines(dim('Criteria:'), indent(lines(...named.map(dim))));
}

function renderTask(task: Task): string {
  const fields = facts([
    [
      'kind',
      [task.autoKind ? 'auto (a feature, unless it needs no new test)' : task.kind === 'feature' ? '' : task.kind],
    ],
    ['every', [task.every === undefined ? '' : spellDuration(task.every)]],
    ['repo', [task.repo && yellow(task.repo)]],
    ['files', task.files],
    ['tests', task.tests],
    ['read-only', task.readOnly],
    ['ticks in', [task.tickIn?.file]],
    ['after', task.after],
    ['lanes', task.lanes],
    ['repeat', [`${repeatsOf(task) || ''}`]],
    ['packages', task.packages.map(yellow)],
    ['check', task.checks.map(yellow)],
    ['example', exampleCommandsOf(task).map(yellow)],
    ['artifacts', task.artifacts],
    ['allow', task.allow.map(yellow)],
  ]);
  return lines(
    `${bold(task.id)}: ${task.title}`,
    indent(lines(fields, task.prose, task.kind !== 'monitor' && renderCriteria(task))),
  );
}

/** Everything that the charter lets pawl run or spend. */
function renderCharter({ intake, config, tasks, lessons }: Plan): string {
  const { attempts, minutes, usd } = intake.budget;
  const [quota, every] = [intake.quota, intake.replan?.every];
  const roles: Role[] = ['planner', 'tester', 'builder', ...(hasReviewer(config) ? (['reviewer'] as const) : [])];
  const competing = tasks.flatMap(({ lanes }) => lanes).flatMap((lane) => config.agents[lane] ?? []);
  const agents = [...roles.map((role) => agentFor(config, role)), ...competing].map(
    ({ run, host, url, model, args, state, permissions }) =>
      [
        run ?? host,
        url,
        model,
        ...args,
        state.length > 0 && yellow(`(writes ${state.join(', ')})`),
        permissions === 'bypass' && yellow('(its own permission checks off)'),
      ]
        .filter(Boolean)
        .join(' '),
  );
  return facts([
    ['scope', [intake.scope.join(', ').replace(/^\*\*$/, 'the whole repository')]],
    ['tasks may take', [config.unlisted_files === 'note' ? yellow(UNLISTED_FILES) : '']],
    ['closes', [intake.issue === undefined ? '' : `issue #${intake.issue}`]],
    [
      'budget',
      [
        `${count(attempts, 'attempt')} per task and role`,
        count(minutes, 'minute'),
        usd === undefined ? 'no cost limit' : `$${usd}`,
      ],
    ],
    ['packages', intake.packages.map(yellow)],
    ['quota', [quota && `${count(quota.attempts, 'attempt')} per ${spellDuration(quota.per)}`]],
    ['replan', [every && `every ${'ms' in every ? spellDuration(every.ms) : count(every.tasks, 'landed task')}`]],
    ['notify', [config.notify]],
    ['lessons', lessons.filter(({ retired }) => !retired).map(({ id }) => id)],
    ['setup', [config.setup]],
    ['suite', [config.test]],
    ['checks', config.checks],
    ['done', intake.done],
    ['sandbox', [config.sandbox === 'off' ? yellow('off') : config.sandbox]],
    ['network', [config.network && (config.network.join(', ') || 'closed')]],
    ['secrets', [config.secrets, ...(config.readable ?? []).map((path) => yellow(`may read ${path}`))]],
    [
      'secret variables',
      [
        config.secret_variables &&
          (config.secret_variables.length > 0 ? yellow(`${config.secret_variables.join(', ')} only`) : 'withheld'),
      ],
    ],
    ['signed by', [config.sign && `${config.sign.signer}, with ${config.sign.key}`]],
    ['agents', [...new Set(agents), config.one_agent ? 'one writes both tests and code' : '']],
  ]);
}

/** The pinned text that reaches agents' prompts, beside the tasks' own. A person must see all of it to approve it. */
function textsForAgents({ goal, files, intake, standards, tasks, lessons }: Plan): [title: string, text: string][] {
  // The planner is given the intake whole, with any comments in its front matter.
  const [frontMatter = ''] = (files.get(intakeFile(goal)) ?? '').split(intake.text || '\0');
  const comments = frontMatter.match(/(?<=^|\s)#.*/gm) ?? [];
  const objective = intake.text.replace(/^#+\s*/, '') === intake.title ? '' : intake.text;
  const texts: [string, string][] = [
    ['Objective', lines(...comments, objective)],
    ['Standards', standards],
    ...new Map(tasks.map(({ story, context }) => [`Background in ${story.replace(/.*\/stories\//, '')}`, context])),
    ...lessons
      .filter(({ retired }) => !retired)
      .map(({ id, title, advice }): [string, string] => [`Lesson ${id}`, lines(title, advice)]),
  ];
  return texts.filter(([, text]) => text !== '');
}

function renderChanges({ plan, authority, changed }: Proposal): string {
  const diffOf = (path: string) => {
    const patch = structuredPatch('', '', pinnedText(authority)?.get(path) ?? '', plan.files.get(path) ?? '', '', '', {
      context: 1,
      timeout: 1000,
    });
    const rows = patch?.hunks.flatMap((hunk) => hunk.lines).filter((line) => !line.startsWith('\\')) ?? [
      '(too different to show)',
    ];
    return lines(
      path,
      indent(lines(...rows.map((line) => (line[0] === '+' ? green(line) : line[0] === '-' ? red(line) : dim(line))))),
    );
  };
  return changed.length > 0
    ? lines(bold('Changed since the approval, and not in force'), indent(lines(...changed.map(diffOf))))
    : '';
}

export function renderPlan(proposal: Proposal): string {
  const { plan } = proposal;
  const byId = new Map(plan.tasks.map((task) => [task.id, task]));
  const wave = (ids: string[], index: number) =>
    lines(bold(`Wave ${index + 1}`), indent(paragraphs(...ids.flatMap((id) => byId.get(id) ?? []).map(renderTask))));
  return paragraphs(
    lines(`${bold(plan.goal)}: ${plan.intake.title}`, indent(renderCharter(plan))),
    ...textsForAgents(plan).map(([title, text]) => lines(bold(title), indent(text))),
    ...plan.waves.map(wave),
    plan.tasks.length === 0 && 'There is no task yet.',
    ...plan.warnings.map((warning) =>
      lines(`${yellow('warning')}  ${placeOf(warning)}`, indent(lines(warning.message, dim(`→ ${warning.fix}`)))),
    ),
    renderChanges(proposal),
  );
}
