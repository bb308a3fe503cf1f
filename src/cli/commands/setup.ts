import { CONFIG_FILE } from '../../core/plan/paths.ts';
import { Stop } from '../../core/stop.ts';
import { configPathFrom } from '../../project/config-file.ts';
import { withProject } from '../../project/open.ts';
import { missingHost } from '../../session/agent.ts';
import { diagnose } from '../../usecases/setup/doctor.ts';
import { type SetUp, setUp } from '../../usecases/setup/init.ts';
import { type CliContext, EXIT, type Reply } from '../context.ts';
import { dim, green, indent, lines, red, yellow } from '../render/style.ts';
import { watching } from '../watch.ts';

/** What was written, and what its trial showed. */
export function renderSetUp({ created, config, notes }: SetUp, file: string): string {
  return lines(
    `${green('✓')} ${created ? `Wrote ${file}` : `${file} is there already, and was left as it is`}. The suite is \`${config.test}\`.`,
    file !== CONFIG_FILE && "That is at the repository's root. Commands run there, and a plan's paths start there.",
    created &&
      config.checks.length > 0 &&
      indent(`Before a task lands, these must pass too: ${config.checks.map((one) => `\`${one}\``).join(', ')}.`),
    created && config.setup && indent(`\`${config.setup}\` runs before each measurement.`),
    ...notes.map((note) => indent(note)),
  );
}

export const init = (context: CliContext, options: { test?: string; trial?: boolean }): Reply<'init'> =>
  withProject(context, async (project) => {
    const result = await watching(context, (watcher) => setUp(project, { ...options, dir: context.dir }, watcher));
    if (result instanceof Stop) return result;
    const { created, config, notes, problem } = result;
    const absent = missingHost(project, config, ['planner', 'tester', 'builder']);
    const text = lines(
      renderSetUp(result, configPathFrom(project, context.dir)),
      absent && `${yellow('!')} ${absent.message} ${absent.fix}`,
      problem ? `${red('✗')} A run can't start yet. ${problem}` : 'Next:  pawl do "<what you want done>"',
    );
    const { test, checks, setup } = config;
    return { json: { created, file: CONFIG_FILE, test, checks, setup, notes, problem }, text };
  });

const MARKS = { ok: green('✓'), warn: yellow('!'), fail: red('✗') };

export const doctor = (context: CliContext): Reply<'doctor'> =>
  withProject(context, async (project) => {
    const checks = await watching(context, ({ signal, emit }) => {
      emit({ type: 'doing', subject: 'doctor', what: 'running the suite in a worktree' });
      return diagnose(project, signal);
    });
    const ok = checks.every(({ status }) => status !== 'fail');
    const rows = checks.map(({ name, status, message, fix }) =>
      lines(`${MARKS[status]} ${name.padEnd(9)}${indent(message, 11).trimStart()}`, fix && indent(dim(`→ ${fix}`), 11)),
    );
    return { exit: ok ? 0 : EXIT.refused, json: { ok, checks }, text: lines(...rows) };
  });
