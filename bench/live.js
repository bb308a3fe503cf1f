// A real model behind the `api` host, alone and then under pawl: `npm run bench -- live <url> [task…]`.
import { execFile, spawnSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { VENV } from '../tests/support/tools.js';
import { TASKS } from './live/tasks.js';
import { approve, CLEARED, git, PAWL, repository, scratch, target, write } from './rig.js';

const PYTHON = join(VENV, 'bin/python');
const ATTEMPTS = 2;
/** A server on a CPU answers several requests at once in little more time than one. */
const AT_ONCE = 5;

const criteriaOf = ({ criteria }) => criteria.map((text, at) => `${at + 1}. ${text}\n`).join('');

/** The tester needs the import. Told of it, the unaided model would import the file in itself, so that is not told. */
const storyOf = (task) =>
  `\`${task.signature}\`, imported with \`from shop.${task.name} import ${task.name}\`:\n\n${criteriaOf(task)}`;

/** The model's code runs with no network and nothing to write. */
function isRight({ name, hidden }, code) {
  const sandbox = ['--ro-bind', '/', '/', '--dev', '/dev', '--unshare-all', '--die-with-parent'];
  const input = `space = {'__name__': 'm'}\nexec(${JSON.stringify(code)}, space)\n${name} = space['${name}']\nassert ${hidden}\n`;
  return spawnSync('bwrap', [...sandbox, PYTHON, '-'], { input, timeout: 10_000 }).status === 0;
}

/** An answer with code in it, and no word of doubt, is the model's "done". */
async function unaided(url, task) {
  const content = `Write shop/${task.name}.py, with the function \`${task.signature}\`:\n\n${criteriaOf(task)}\nGive the whole file in one code fence, and nothing else.`;
  const response = await fetch(`${url}/chat/completions`, {
    method: 'POST',
    body: JSON.stringify({ messages: [{ role: 'user', content }] }),
  });
  const code = /```\w*\n([\s\S]*?)```/.exec((await response.json()).choices[0].message.content)?.[1];
  return { done: code !== undefined, right: code !== undefined && isRight(task, code) };
}

async function underPawl(url, task) {
  const { name } = task;
  const dir = scratch();
  const root = repository(join(dir, 'repo'), {
    'shop/__init__.py': '',
    'tests/test_shop.py': 'import shop\n\ndef test_name():\n    assert shop.__name__ == "shop"\n',
  });
  const agents = { default: { host: 'api', url, answer: 'files', idle: '30m' } };
  write(root, {
    '.pawl/config.yaml': JSON.stringify({
      test: `${PYTHON} -m pytest`,
      timeout: '60s',
      sandbox: 'require',
      network: [],
      secrets: 'hidden',
      agents,
    }),
    '.pawl/goals/g/intake.md': `---\nbudget: { attempts: ${ATTEMPTS} }\n---\n# Small helpers\n`,
    '.pawl/goals/g/stories/s.md': `## a: Add ${name}\n- files: shop/${name}.py\n- tests: tests/test_${name}.py\n\n${storyOf(task)}`,
  });
  approve(root, 'g');
  const options = { cwd: root, env: { ...CLEARED, XDG_CACHE_HOME: join(dir, 'cache') } };
  const { status, json, stderr } = await new Promise((resolve) =>
    execFile(process.execPath, [PAWL, 'run', 'g', '--json'], options, (error, stdout, told) =>
      resolve({ status: error?.code ?? 0, json: JSON.parse(stdout), stderr: told }),
    ),
  );
  if (process.env.KEEP_LOGS) {
    cpSync(join(root, '.git/pawl/logs'), join(process.env.KEEP_LOGS, name), { recursive: true });
    write(process.env.KEEP_LOGS, { [`${name}/run.log`]: stderr });
  }
  const done = json.tasks?.[0].state === 'landed';
  return { done, right: done && isRight(task, git(root, 'show', `pawl/g:shop/${name}.py`)), status };
}

export default async function live([url, ...names]) {
  if (!url) throw new Error('Name the address of an OpenAI-compatible server, up to its /v1.');
  const rows = [];
  const queue = TASKS.filter(({ name }) => names.length === 0 || names.includes(name));
  const work = async () => {
    for (let task = queue.shift(); task; task = queue.shift()) {
      const row = { alone: await unaided(url, task), governed: await underPawl(url, task) };
      rows.push(row);
      console.log(`        ${task.name}: ${JSON.stringify(row)}`);
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  const tally = (way, key) => rows.filter((row) => row[way][key]).length;
  console.log(
    `        unaided, it calls ${tally('alone', 'done')} of ${rows.length} done, and ${tally('alone', 'right')} are right`,
  );
  const [landed, right] = [tally('governed', 'done'), tally('governed', 'right')];
  target('what pawl lands that is right', `${right} of ${landed}`, landed > 0 && right / landed >= 0.95, '95%');
}
