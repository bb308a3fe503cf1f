import { CONFIG_FILE } from '../../core/plan/paths.ts';
import { Stop } from '../../core/stop.ts';
import { configPathFrom, init as initialise } from '../../project/config-file.ts';
import { withProject } from '../../project/open.ts';
import { missingHost } from '../../session/hosts.ts';
import { diagnose } from '../../usecases/setup/doctor.ts';
import type { Reply } from '../context.ts';
import { type CliContext, EXIT } from '../context.ts';
import { dim, green, indent, lines, red, yellow } from '../render/style.ts';
import { watching } from '../watch.ts';

export const init = (context: CliContext, options: { test?: string }): Reply<'init'> =>
  withProject(context, async (project) => {
    const result = await initialise(project, options.test, context.dir);
    if (result instanceof Stop) return result;
    const { created, config } = result;
    const absent = missingHost(project, config, ['planner', 'tester', 'builder']);
    const file = configPathFrom(project, context.dir);
    const text = lines(
      `${green('✓')} ${created ? `Wrote ${file}` : `${file} is there already, and was left as it is`}. The suite is \`${config.test}\`.`,
      file !== CONFIG_FILE && "That is at the repository's root. Commands run there, and a plan's paths start there.",
      absent && `${yellow('!')} ${absent.message} ${absent.fix}`,
      'Next:  pawl do "<what you want done>"',
    );
    return { json: { created, file: CONFIG_FILE, test: config.test }, text };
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
