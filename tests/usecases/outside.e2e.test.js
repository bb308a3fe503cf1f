import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { createTwoFilesPatch } from 'diff';
import { describe, expect, test } from 'vitest';
import { bundled } from '../support/bundle.js';
import { scriptedChat } from '../support/model.js';
import { BASE, blockers, CHORES, chore, codeFor, quickWorld, testsFor, until } from '../support/world.js';

async function claimed(w, id, ...flags) {
  const { json } = await w.pawl('claim', 'g', id, '--json', ...flags);
  const write = (files) => {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(json.worktree, path)), { recursive: true });
      writeFileSync(join(json.worktree, path), text);
    }
  };
  const pawl = (...args) => w.pawlWith({ cwd: json.worktree }, ...args, '--json');
  return { ...json, write, pawl, submit: () => pawl('submit', 'g', id) };
}
const approved = async (options) => {
  const w = quickWorld(options);
  await w.approve();
  return w;
};
const gates = ({ json }) => json.findings.map(({ gate }) => gate);

describe('an outside agent', () => {
  test('claims a task, meets the same gates, and lands it', async () => {
    const w = await approved();
    const mine = await claimed(w, 'a', '--agent', 'one');
    expect((await mine.pawl('next')).json).toMatchObject({
      task: 'a',
      guards: [{ kind: 'workspace', holds: true }, { holds: true }],
    });
    expect(await w.next('--agent', 'two')).toMatchObject({ route: 'wait', task: null });
    mine.write(codeFor('a'));
    expect(gates(await mine.submit())).toEqual(['red']);
    mine.write({ ...testsFor('a'), 'src/a.js': 'export const a = (n) => n;\n' });
    expect(gates(await mine.submit())).toEqual(['green']);
    mine.write({ 'test/a.test.js': testsFor('a')['test/a.test.js'].replace('2)', '1)') });
    expect(gates(await mine.submit())).toEqual(['frozen-tests']);
    mine.write({ ...testsFor('a'), ...codeFor('a') });
    expect(await mine.submit()).toMatchObject({ code: 0, json: { verdict: 'passed', landed: true } });
    expect([w.landed(), (await w.status()).state, w.calls(), (await w.pawl('verify', 'main..pawl/g')).code]).toEqual([
      ['a'],
      'done',
      [],
      0,
    ]);
  });

  test('may ask, and may work in a worktree of its own', async () => {
    const w = await approved({ story: chore('a') });
    const mine = await claimed(w, 'a');
    mine.write({ 'PAWL_ASK.md': 'Question: which?' });
    expect((await mine.submit()).code).toBe(3);
    await w.pawl('say', 'That one');
    expect((await mine.pawl('claim', 'a')).json.prompt).toMatch(/which\?[\s\S]*That one/);
    w.sh('git worktree add -q --detach ../own && echo mine > ../own/a.txt');
    await w.pawlWith({ cwd: join(w.dir, 'own') }, 'submit', 'a');
    expect(w.git('show', 'pawl/g:a.txt')).toBe('mine');
  });

  test('loses a lease that runs out, and its late work is refused', async () => {
    const w = await approved({ story: chore('a') });
    const slow = await claimed(w, 'a', '--agent', 'slow', '--lease', '100ms');
    slow.write({ 'a.txt': 'slow' });
    await sleep(100);
    expect((await slow.submit()).code).toBe(1);
    const quick = await claimed(w, 'a', '--agent', 'quick');
    quick.write({ 'a.txt': 'quick' });
    expect([(await slow.submit()).code, (await w.pawl('submit', 'a', '--agent', 'slow')).code]).toEqual([1, 1]);
    expect([(await quick.submit()).code, w.git('show', 'pawl/g:a.txt')]).toEqual([0, 'quick']);
  });

  test('works beside others and beside a run, and each lands on what the last left', async () => {
    const w = await approved({ story: ['a', 'b', 'c', 'd'].map((id) => chore(id)).join(''), script: CHORES });
    const held = [await claimed(w, 'a'), await claimed(w, 'b')];
    const run = w.run('--watch');
    await until(() => w.calls().length > 0);
    for (const one of held) one.write({ [`${one.task}.txt`]: 'outside' });
    for (const { code, stderr } of await Promise.all([...held.map((one) => one.submit()), run]))
      expect(code, stderr).toBe(0);
    expect([w.landed().toSorted(), w.calls().map((call) => call.task)]).toEqual([
      ['a', 'b', 'c', 'd'],
      ['c', 'd'],
    ]);
    expect((await w.pawl('verify')).code).toBe(0);
  });

  test('is one of eight that race for 80 tasks, and none is held twice', async () => {
    const ids = Array.from({ length: 80 }, (_, n) => `t${n}`);
    const w = await approved({ story: ids.map((id) => chore(id)).join('') });
    const codes = await Promise.all(Array.from({ length: 8 }, async () => (await w.pawl('claim', 't0')).code));
    expect(codes.toSorted()).toEqual([0, 1, 1, 1, 1, 1, 1, 1]);
    const contents = `import { openProject } from './src/project/project.ts'; import { takeLease, taskOf } from './src/usecases/outside/lease.ts';
      const [project, agent] = [openProject('.', process.env), process.argv[2]];
      taskOf(project, 'g', 't0').then(async ({ plan }) => {
        for (const task of plan.tasks) if ((await takeLease(project, plan, task, { agent, dirs: [] }, { lease: agent + task.id, worktree: '', ms: 1e6 })).lease) console.log(task.id);
      });`;
    const built = bundled(contents, w.dir);
    const env = { ...w.env, ...built.env };
    const won = await Promise.all(
      [...'abcdefgh'].map((agent) =>
        promisify(execFile)(process.execPath, [built.script, agent], { cwd: w.root, env }),
      ),
    );
    expect(won.flatMap(({ stdout }) => stdout.split('\n').filter(Boolean)).toSorted()).toEqual(ids.slice(1).toSorted());
  });
});

const diffOf = (files) =>
  Object.entries(files)
    .map(([path, text]) =>
      createTwoFilesPatch(BASE[path] ? `a/${path}` : '/dev/null', `b/${path}`, BASE[path] ?? '', text).replace(
        /^=+\n/,
        '',
      ),
    )
    .join('');
const GOOD = diffOf({ ...testsFor('a'), ...codeFor('a') });

describe('a diff', () => {
  const submit = (w, stdin, id = 'a') => w.pawlWith({ stdin }, 'submit', 'g', id, '--patch', '-', '--json');

  test('is refused whole if it is malformed, stale or outside its task, and lands however it was saved', async () => {
    const w = await approved();
    expect(gates(await submit(w, GOOD.slice(0, -60)))).toEqual(['patch']);
    expect(gates(await submit(w, `${GOOD}+one line too many\n`))).toEqual(['patch']);
    expect(gates(await submit(w, 'Sure! Here it is.'))).toEqual(['patch']);
    expect(
      (await submit(w, GOOD + diffOf({ 'src/old.js': 'x\n' }).replace('double', 'triple'))).json.findings[0].message,
    ).toContain('stale');
    expect(gates(await submit(w, GOOD + diffOf({ 'notes.txt': 'x\n' })))).toEqual(['scope']);
    expect(gates(await submit(w, diffOf({ '../escape': 'x\n' })))).toEqual(['patch']);
    expect([w.landed(), (await w.events()).some(({ type }) => type === 'tests.frozen')]).toEqual([[], false]);
    expect((await submit(w, `\ufeff${GOOD.replaceAll('\n', '\r\n')}`)).json.landed).toBe(true);
  });

  test('is bound to the hashes that drift made its task from, though it would still apply', async () => {
    const w = quickWorld({
      story: null,
      files: {
        ...BASE,
        'TODO.md': '- Add `addOne` to src/a.js, and cover it in test/a.test.js',
        'src/a.js': '\n'.repeat(9),
      },
    });
    const [id] = (await w.pawl('drift', '--goal', 'g', '--json')).json.added;
    await w.approve();
    const diff = `${diffOf({ 'test/a.test.js': testsFor('addOne')['test/addOne.test.js'].replace('addOne.js', 'a.js') })}--- a/src/a.js\n+++ b/src/a.js\n@@ -1,2 +1,3 @@\n+export const addOne = (n) => n + 1;\n \n \n`;
    w.sh('echo "// later" >> src/a.js && git commit -qam later');
    expect((await submit(w, diff, id)).json.findings).toMatchObject([{ gate: 'patch', file: 'src/a.js' }]);
    await w.pawl('drift', '--goal', 'g');
    await w.approve();
    expect((await submit(w, diff, id)).json.landed).toBe(true);
  });
});

describe('the api host', () => {
  const hosted = (chat, more) =>
    quickWorld({
      config: { agents: { default: { host: 'api', url: chat.url, model: 'm', ...more } } },
      env: { OPENAI_API_KEY: 'dummy' },
    });
  const honest = (prompt) =>
    `Here:\n\`\`\`diff\n${diffOf(prompt.includes('You are the tester') ? testsFor('a') : codeFor('a'))}\`\`\`\n`;

  test('outlasts a time-out, a 429 and a 500, is told of a bad diff, and lands a good one', async () => {
    const troubles = [
      undefined,
      { status: 429, headers: { 'retry-after': '0' } },
      'No diff',
      { status: 500, headers: { 'retry-after-ms': '5' } },
    ];
    const chat = await scriptedChat((prompt, nth) => (nth > troubles.length ? honest(prompt) : troubles[nth - 1]));
    const { code, json } = await hosted(chat, { idle: '500ms' }).approveAndRun();
    expect([code, json.tasks[0].attempts, json.spent.inputTokens]).toEqual([0, 3, 3000]);
    expect(chat.requests[4].messages[0].content).toContain('The diff is malformed');
    expect(chat.requests.at(-1)).toMatchObject({
      model: 'm',
      headers: { authorization: 'Bearer dummy' },
      messages: [{ content: expect.stringContaining('a adds one') }],
    });
  });

  test("a wrong key is a broken instrument, and a diff outside the task is the agent's failure", async () => {
    const locked = await scriptedChat(() => ({ status: 401 }));
    expect([(await hosted(locked).approveAndRun()).code, locked.requests.length]).toEqual([4, 2]);
    const wild = await scriptedChat(() => diffOf({ 'notes.txt': 'x\n' }));
    expect(blockers((await hosted(wild).approveAndRun()).json)).toContain('scope');
  });
});
