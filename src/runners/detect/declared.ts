// The commands that a project's CI and its Python task runners say that they run, as they would be typed in a worktree.

import { posix } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { parseDocument } from 'yaml';
import { table } from '../../manifests/loose.ts';
import type { Listing } from './listing.ts';

export interface Declared {
  folder: string;
  command: string;
}

/** A worktree's virtualenv is first on its PATH, so nothing is needed to enter it. */
const LAUNCHER = /^(uv|poetry|pdm|pipenv|rye) run( --(group|extra|python|with) \S+| -\S+)* /;
const UNDER_COVERAGE =
  /^(python3? -m )?coverage run( --?(?!m\b)[\w-]+(=\S+)?| --(source|rcfile|omit) \S+)* (?=-m |\S*manage\.py)/;
/** Options that only report, or that make every run much slower. */
const NEEDLESS = [
  / (--cov(-report|-config|-fail-under)?|--junit-?xml|-coverprofile|-covermode|-coverpkg)(=\S+| (?![-.])\S+)?(?= |$)/g,
  / (--cov-\w+|-race|-cover|-v+|--verbose|--coverage)(?= |$)/g,
];
/** What is left to the shell or to a template can't be known here. */
const UNKNOWN = /[$`{}|;<>&]/;

function plain(line: string): string | [] {
  const typed = line
    .replace(/\{(?:pos)?args(?::([^}]*))?\}/g, '$1')
    .replace(/\{envpython\}/, 'python3')
    .replace(/\s+/g, ' ')
    .trim()
    .replace(LAUNCHER, '')
    .replace(UNDER_COVERAGE, 'python3 ')
    .replace(/^(pytest|py\.test)\b/, 'python3 -m pytest')
    .replace(/^(python |(?=\.\/manage\.py))/, 'python3 ');
  const command = NEEDLESS.reduce((text, option) => text.replace(option, ''), typed);
  return command === '' || UNKNOWN.test(command) ? [] : command;
}

function commandsOf(script: string, start = '.'): Declared[] {
  let folder = posix.normalize(start).replace(/\/$/, '');
  return script
    .replace(/\\\r?\n/g, ' ')
    .split(/\n|&&/)
    .flatMap(plain)
    .flatMap((command) => {
      if (!command.startsWith('cd ')) return { folder, command };
      folder = posix.join(folder, command.slice('cd '.length), '.').replace(/\/$/, '');
      return [];
    });
}

const textsIn = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(Array.isArray(value) ? value : table(value)).flatMap(textsIn);

/** A file that doesn't parse declares nothing. */
function tableIn(parse: () => unknown): Record<string, unknown> {
  try {
    return table(parse());
  } catch {
    return {};
  }
}

/** Variables that choose the project's own settings. Any other is likely to be about CI's machine. */
const OWN_VARIABLE = /^(DJANGO_SETTINGS_MODULE|DJANGO_CONFIGURATION|PYTHONPATH)$/;

function ofGitHubWorkflow(workflow: Record<string, unknown>): Declared[] {
  const folderOf = (level: Record<string, unknown>) => table(table(level.defaults).run)['working-directory'];
  return Object.values(table(workflow.jobs))
    .map(table)
    .flatMap((job) =>
      (Array.isArray(job.steps) ? job.steps : []).map(table).flatMap((step) => {
        const variables = Object.entries({ ...table(workflow.env), ...table(job.env), ...table(step.env) })
          .filter(([name, value]) => OWN_VARIABLE.test(name) && /^[\w./:-]+$/.test(`${value}`))
          .map(([name, value]) => `${name}=${value} `);
        const folder = `${step['working-directory'] ?? folderOf(job) ?? folderOf(workflow) ?? '.'}`;
        return commandsOf(`${step.run ?? ''}`, folder).map((one) => ({
          ...one,
          command: variables.join('') + one.command,
        }));
      }),
    );
}

export function declaredByCi({ paths, read }: Listing): Declared[] {
  const yamlOf = (path: string) => tableIn(() => parseDocument(read(path) ?? '').toJS());
  const workflows = paths.filter((path) => /^\.github\/workflows\/[^/]+\.ya?ml$/.test(path));
  const gitLabJobs = Object.values(yamlOf('.gitlab-ci.yml')).map((job) => textsIn(table(job).script).join('\n'));
  return [...workflows.map(yamlOf).flatMap(ofGitHubWorkflow), ...gitLabJobs.flatMap((script) => commandsOf(script))];
}

/** tox, Hatch, PDM and Poe. They would clear the environment or make another, so their commands are run without them. */
export function declaredForPython({ read }: Listing): string[] {
  const tool = table(tableIn(() => parseToml(read('pyproject.toml') ?? '')).tool);
  const hatch = Object.values(table(table(tool.hatch).envs)).map((environment) => table(environment).scripts);
  const tox = [...(read('tox.ini') ?? '').matchAll(/^commands\s*=(.*(?:\r?\n[ \t]+.*)*)/gm)].map(([, lines]) => lines);
  return textsIn([tox, hatch, table(tool.pdm).scripts, table(tool.poe).tasks]).flatMap((script) =>
    commandsOf(script).map(({ command }) => command),
  );
}
