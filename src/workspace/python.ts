import { existsSync, mkdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join, relative } from 'node:path';
import * as z from 'zod';
import { parseJson } from '../core/text.ts';
import { type Env, which } from '../process/env.ts';
import { execute } from '../process/execute.ts';
import { findFiles, isInside } from '../process/files.ts';
import type { Supply } from './mirror.ts';

/** Where a Python environment that isn't in the checkout stands in a worktree. */
const OUTSIDE_VENV = '.pawl-venv';

export const isVenv = (dir: string): boolean => existsSync(join(dir, 'pyvenv.cfg'));

const DESCRIBE = `
import importlib.util, json, os, sys
mapped = [os.path.dirname(path) for name, module in list(sys.modules.items()) if name.startswith("__editable__")
          for path in getattr(module, "MAPPING", {}).values()]
print(json.dumps({"executable": sys.executable, "prefix": sys.prefix, "path": sys.path + mapped,
                  "version": "%d.%d" % sys.version_info[:2],
                  "tools": [name for name in ("pip", "pytest") if importlib.util.find_spec(name)]}))`;

const description = z.object({
  executable: z.string(),
  prefix: z.string(),
  path: z.array(z.string()),
  version: z.string(),
  tools: z.array(z.string()),
});

/** An empty virtualenv that sees the system's packages, so that what an attempt installs stays out of them. */
function layerOver({ executable, version, tools }: z.infer<typeof description>, dir: string): void {
  mkdirSync(join(dir, `lib/python${version}/site-packages`), { recursive: true });
  mkdirSync(join(dir, 'bin'));
  writeFileSync(join(dir, 'pyvenv.cfg'), `home = ${dirname(executable)}\ninclude-system-site-packages = true\n`);
  for (const name of ['python', 'python3', `python${version}`]) symlinkSync(executable, join(dir, 'bin', name));
  for (const tool of tools) {
    const script = `#!/usr/bin/env python\nimport runpy\nrunpy.run_module("${tool}", run_name="__main__", alter_sys=True)\n`;
    for (const name of tool === 'pip' ? ['pip', 'pip3'] : [tool])
      writeFileSync(join(dir, 'bin', name), script, { mode: 0o755 });
  }
}

/** The tools that keep a project's virtualenv out of sight: the file that shows each, and how it is asked for the place. */
const MANAGERS = [
  { file: 'poetry.lock', questions: ['poetry --no-plugins env info --path'] },
  { file: 'pyproject.toml', says: /^\[tool\.poetry/m, questions: ['poetry --no-plugins env info --path'] },
  { file: 'Pipfile', questions: ['pipenv --venv'] },
  {
    file: 'pyproject.toml',
    says: /^\[tool\.hatch\.envs/m,
    questions: ['test', 'hatch-test', 'default'].map((name) => `hatch env find ${name}`),
  },
];

async function managedVenv(root: string, env: Env): Promise<string | undefined> {
  // Its Python is run outside the sandbox, so it must be none that the checkout has brought along.
  const isUsers = (place: string) =>
    isAbsolute(place) && isVenv(place) && !isInside(realpathSync(root), realpathSync(place));
  for (const { file, says, questions } of MANAGERS) {
    const path = findFiles(root, [`{,*/}${file}`])
      .sort((a, b) => a.length - b.length)
      .find((one) => says?.test(readFileSync(join(root, one), 'utf8')) ?? true);
    for (const argv of questions.map((question) => question.split(' '))) {
      if (!path || !which(argv[0] ?? '', env)) break;
      const { stdout } = await execute({ argv, cwd: dirname(join(root, path)), env, timeoutMs: 30_000 });
      const places = stdout.split('\n').map((line) => line.trim().replace(/\/bin\/python[\d.]*$/, ''));
      const found = places.findLast(isUsers);
      if (found) return found;
    }
  }
  // To ask PDM would have it make a virtualenv where there is none.
  const ofPdm = join(root, '.pdm-python');
  return (existsSync(ofPdm) ? [dirname(dirname(readFileSync(ofPdm, 'utf8').trim()))] : []).find(isUsers);
}

/**
 * For a Python project with no virtualenv in its checkout: a private stand-in for the environment that is in use, and
 * the folders that an editable install would otherwise import from the checkout.
 */
export async function outsidePython(
  root: string,
  env: Env,
  scratch: string,
): Promise<{ supply?: Supply; imports: string[] }> {
  const venv = env.VIRTUAL_ENV ?? (await managedVenv(root, env));
  const program = venv ? join(venv, 'bin/python') : (which('python3', env) ?? 'python');
  const exit = await execute({
    argv: [program, '-c', DESCRIBE],
    cwd: scratch,
    env: { ...env, PYTHONSAFEPATH: '1' },
    timeoutMs: 30_000,
  });
  const { data } = description.safeParse(parseJson(exit.stdout));
  if (!data) return { imports: [] };
  const imports = data.path
    .filter((path) => isInside(root, path) && !isInside(data.prefix, path))
    .map((path) => relative(root, path));
  if (!isVenv(data.prefix)) layerOver(data, scratch);
  const from = isVenv(data.prefix) ? data.prefix : scratch;
  return {
    supply: {
      from,
      to: OUTSIDE_VENV,
      aliases: [
        [from, OUTSIDE_VENV],
        [root, ''],
      ],
    },
    imports,
  };
}

export function isPythonProject(root: string, testCommand: string): boolean {
  const makefile = join(root, 'Makefile');
  return (
    ['pyproject.toml', 'setup.py', 'setup.cfg', 'requirements.txt', 'Pipfile'].some((name) =>
      existsSync(join(root, name)),
    ) || /pytest|python/.test(testCommand + (existsSync(makefile) ? readFileSync(makefile, 'utf8') : ''))
  );
}
