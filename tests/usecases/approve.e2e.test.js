import { readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { describe, expect, test } from 'vitest';
import { sha256 } from '../../src/core/hash.ts';
import { openProject } from '../../src/project/project.ts';
import {
  BASE,
  blockers,
  CONFIG,
  codeFor,
  honest,
  INTAKE,
  ONCE,
  PAWL,
  quickWorld,
  STORY,
  task,
  UNSANDBOXED,
} from '../support/world.js';

// A package in the repository itself, so that admitting one needs no registry.
const files = {
  ...BASE,
  'pkgs/pad/package.json': '{"name":"pad","version":"1.0.0"}',
  'pkgs/trim/package.json': '{"name":"trim","version":"1.0.0"}',
};
const adding = (id, ...names) => {
  const dependencies = Object.fromEntries(names.map((name) => [name, `file:pkgs/${name}`]));
  const manifest = JSON.stringify({ ...JSON.parse(BASE['package.json']), dependencies }, null, 2);
  return { ...honest(id), [`builder ${id}`]: { write: { ...codeFor(id), 'package.json': manifest } } };
};
const planning = (story, more = {}) => ({ planner: { write: { [STORY]: story, ...more } } });

describe('a review grant', () => {
  test('without one, run exits 3, starts no agent and prints the approval command', async () => {
    const w = quickWorld();
    const run = await w.pawl('run');
    expect(run.code).toBe(3);
    expect(run.out).toContain('never approved');
    expect(run.out).toContain('pawl approve g');
    expect(w.calls()).toEqual([]);
    expect(w.git('branch', '--list', 'pawl/*')).toBe('');
  });

  test('an unlisted package is refused, stays refused once written into the story, and is admitted by approving that', async () => {
    const w = quickWorld({ files, intake: 'budget: { attempts: 1 }', script: adding('a', 'pad') });
    const first = await w.approveAndRun();
    expect(first.code).toBe(3);
    expect(first.json.tasks[0].findings[0]).toMatchObject({ gate: 'dependency', file: 'package.json', line: 8 });

    w.write({ [STORY]: task('a', '- packages: pad') });
    const second = await w.run();
    expect(second.code).toBe(3);
    expect(second.json.tasks[0].findings[0].message).toContain(`${STORY} changed after the approval`);

    expect((await w.approveAndRun()).code).toBe(0);
    expect(w.git('show', 'pawl/g:package.json')).toContain('"pad"');
    expect(w.calls('tester')).toHaveLength(1);
  });

  test('the gate itself names the files that changed since the pin', async () => {
    const w = quickWorld({ files, intake: ONCE, script: adding('a', 'pad') });
    await w.approve();
    w.write({ [STORY]: task('a', '- packages: pad') });
    await w.run();
    const refusal = (await w.events()).find(({ outcome }) => outcome === 'refused');
    expect(refusal.findings[0]).toMatchObject({ gate: 'dependency', message: expect.stringContaining(STORY) });
  });

  test('later edits leave the approved package admitted, and put no new task or package in force', async () => {
    const script = { ...adding('a', 'pad'), ...adding('b', 'pad', 'trim'), ...honest('c') };
    const w = quickWorld({
      files,
      intake: ONCE,
      story: task('a', '- packages: pad') + task('b', '- after: a'),
      script,
    });
    await w.approve();
    w.write({
      [STORY]: task('a', '- packages: pad, trim') + task('b', '- after: a') + task('c'),
      '.pawl/goals/g/stories/t.md': task('d'),
    });
    const { json } = await w.run();
    expect(json.tasks.map(({ id, state }) => [id, state])).toEqual([
      ['a', 'landed'],
      ['b', 'waiting'],
    ]);
    expect(json.tasks[1].findings).toMatchObject([
      { gate: 'dependency', message: expect.stringMatching(/^trim was added/) },
    ]);
  });

  test.each([
    ['another story', { '.pawl/goals/g/stories/t.md': task('z', '- packages: pad\n- after: a') }],
    [
      'another goal',
      {
        '.pawl/goals/h/intake.md': '---\npackages: [pad]\n---\n# Other',
        '.pawl/goals/h/stories/s.md': task('a', '- packages: pad'),
      },
    ],
    ['prose', { [STORY]: `${task('a')}Use pad.\n\n- packages: pad\n` }],
  ])('a package that only %s mentions is refused', async (_where, plan) => {
    const w = quickWorld({ files, intake: ONCE, script: adding('a', 'pad') });
    w.write(plan);
    expect(blockers((await w.approveAndRun()).json)).toContain('dependency');
  });

  test('a package in the intake is admitted for the whole goal', async () => {
    const w = quickWorld({ files, intake: 'packages: [pad]', script: adding('a', 'pad') });
    expect((await w.approveAndRun()).code).toBe(0);
  });

  test('the pinned charter stays in force after an edit, and status names the files', async () => {
    const w = quickWorld({
      intake: ONCE,
      script: { ...honest('a'), 'builder a': { write: { 'src/a.js': 'export const a = (n) => n;\n' } } },
    });
    w.write({ '.pawl/goals/g/standards.md': 'Pinned standard.' });
    await w.approve();
    w.configure({ test: 'true' });
    w.write({
      [INTAKE]: '---\nbudget: { attempts: 9 }\n---\n# Edited',
      '.pawl/goals/g/standards.md': 'Edited standard.',
    });
    const { json } = await w.run();
    expect(blockers(json)).toEqual(['green']);
    expect(w.calls('builder')).toHaveLength(1);
    expect(w.calls('builder')[0].prompt).toContain('Pinned standard.');
    expect(json.changed).toEqual([CONFIG, INTAKE, '.pawl/goals/g/standards.md']);
    expect((await w.pawl('status')).out).toContain(CONFIG);
  });

  test('the pinned plan runs even after its folder is deleted', async () => {
    const w = quickWorld();
    await w.approve();
    w.write({ '.pawl': null });
    expect((await w.pawl('run')).code).toBe(0);
  });

  test('a revoke in mid-attempt keeps the work from landing', async () => {
    const w = quickWorld({ config: UNSANDBOXED });
    w.script({
      ...honest('a'),
      'builder a': { write: codeFor('a'), sh: `env -u PAWL_ROLE node ${PAWL} -C ${w.root} revoke g` },
    });
    const { code, json } = await w.approveAndRun();
    expect([code, json.grant]).toEqual([3, 'revoked']);
    expect(w.landed()).toEqual([]);
  });
});

describe('an autonomy grant', () => {
  test("pins no story until the planner's gate has passed, and says just that", async () => {
    const w = quickWorld();
    await w.approve('--autonomy');
    const { code, json } = await w.run();
    expect([code, json.grant]).toEqual([3, 'not yet gated']);
    expect(json.reason).toBe(
      "The stories of g are not yet gated: the planner's gate has not passed, so no story is pinned.",
    );
    expect(w.calls()).toEqual([]);
  });

  test("admits an edited story only through the planner's next passing run", async () => {
    const w = quickWorld({ files, intake: ONCE, script: { ...adding('a', 'pad'), planner: {} } });
    await w.approve('--autonomy');
    expect((await w.pawl('plan', 'revise')).code).toBe(0);
    w.write({ [STORY]: task('a', '- packages: pad') });
    expect(blockers((await w.run()).json)).toContain('dependency');
    await w.pawl('plan', 'revise');
    expect((await w.run()).code).toBe(0);
  });

  test("records the planner's gate for nobody but the run that started it", async () => {
    const w = quickWorld();
    const gatings = async () => (await w.events()).filter(({ type }) => type === 'plan.gated').length;
    await w.approve('--autonomy');
    await w.pawl('plan', 'show');
    const { ledger } = openProject(w.root, w.env);
    const forged = { type: 'plan.gated', goal: 'g', attempt: 'planner-1', secret: '', pin: { hash: '', files: {} } };
    await expect(ledger.append('g', forged)).rejects.toThrow(
      "only the run that started the planner records the planner's gate",
    );
    expect(await gatings()).toBe(0);

    w.script({
      ...honest('a'),
      planner: {},
      'builder a': { write: codeFor('a'), sh: `node ${PAWL} -C ${w.root} plan revise g 2> $OUT/said || true` },
    });
    await w.pawl('plan', 'revise');
    await w.run();
    expect(w.read('../out/said')).toContain("An attempt can't start a planner");
    expect(await gatings()).toBe(1);
  });

  test.each([
    ['widens the scope', { [INTAKE]: `---\nscope: ["**"]\n${ONCE}\n---\n# The goal\n` }],
    ['raises the budget', { [INTAKE]: '---\nscope: [src/**, test/**]\nbudget: { attempts: 50 }\n---\n# The goal\n' }],
    ['edits the config', { [CONFIG]: 'test: "true"\n' }],
    ['writes the standards', { '.pawl/goals/g/standards.md': 'Anything goes.' }],
  ])('refuses a planner that %s', async (_what, edit) => {
    const w = quickWorld({ intake: `scope: [src/**, test/**]\n${ONCE}`, script: planning(task('a'), edit) });
    await w.approve('--autonomy');
    const before = [w.read(INTAKE), w.read(CONFIG)];
    const revise = await w.pawl('plan', 'revise');
    expect(revise.code).toBe(1);
    expect(revise.out).toContain("the charter is the person's");
    expect([w.read(INTAKE), w.read(CONFIG)]).toEqual(before);
    expect((await w.status()).grant).toBe('not yet gated');
  });
});

describe('damage to the state', () => {
  const sql = (w, statement) => new Database(join(w.root, '.git/pawl/ledger.db')).exec(statement);

  async function expectNothingPinned(w, cause) {
    const [run, verify] = [await w.run(), await w.pawl('verify')];
    expect([run.code, run.json.grant, verify.code]).toEqual([3, 'does not hold', 1]);
    expect(run.json.reason).toMatch(cause);
    expect(verify.out).toMatch(cause);
    expect(w.calls()).toEqual([]);
  }

  test('a stored copy that no longer hashes to its name pins nothing, until the text is approved again', async () => {
    const w = quickWorld();
    await w.approve();
    writeFileSync(join(w.root, '.git/pawl/objects', sha256(w.read(STORY))), task('a', '- packages: evil'));
    await expectNothingPinned(w, /stored copy of .*s\.md .* no longer hashes to its name/);
    await w.approve();
    expect((await w.pawl('verify')).code).toBe(0);
  });

  test("per-file hashes that don't add up pin nothing", async () => {
    const w = quickWorld();
    await w.approve();
    const { ledger, objects } = openProject(w.root, w.env);
    const { event } = (await ledger.state('g')).decisions[0];
    await ledger.append('g', {
      ...event,
      pin: { ...event.pin, files: { ...event.pin.files, [STORY]: await objects.put(task('b')) } },
    });
    await expectNothingPinned(w, /don't add up/);
  });

  test('a forged row pins nothing', async () => {
    const w = quickWorld();
    await w.approve();
    await w.pawl('revoke');
    sql(w, 'INSERT INTO events SELECT 3, at, goal, type, data, prev, hash FROM events WHERE seq = 1');
    await expectNothingPinned(w, /row 3 was edited, moved or forged/);
  });

  test('dropping the newest row does not undo a revoke', async () => {
    const w = quickWorld();
    await w.approve();
    await w.pawl('revoke');
    sql(w, 'DELETE FROM events WHERE seq = 2');
    await expectNothingPinned(w, /row 2 is missing/);
  });
});

describe("the goal's folder", () => {
  test('a story that links outside it is an error, and one that links inside it is read', async () => {
    const w = quickWorld({ files: { ...BASE, 'elsewhere/x.md': task('x') } });
    w.write({ '.pawl/goals/g/drafts/b.md': task('b') });
    symlinkSync('../drafts/b.md', join(w.root, '.pawl/goals/g/stories/t.md'));
    expect((await w.pawl('plan', 'show', '--json')).json.waves).toEqual([['a', 'b']]);
    for (const target of ['../../../../elsewhere/x.md', '../../../../elsewhere']) {
      w.sh(`ln -sfn ${target} .pawl/goals/g/stories/u.md`);
      const show = await w.pawl('plan', 'show');
      expect([show.code, show.out]).toEqual([2, expect.stringContaining("outside the goal's folder")]);
    }
  });

  test('a goal named with .. is an error', async () => {
    const w = quickWorld();
    expect((await w.pawl('plan', 'show', '../goals/g')).code).toBe(2);
    expect((await w.pawl('plan', 'new', '../../x', 'do it')).code).toBe(2);
    expect(readdirSync(w.root)).not.toContain('x');
  });
});

describe('approving', () => {
  test('makes no grant for an old code, a used code, no terminal or an agent, and says which', async () => {
    const w = quickWorld();
    const refused = async (result, cause) => {
      expect([(await result).code > 0, (await result).out]).toEqual([true, expect.stringContaining(cause)]);
      expect((await w.status()).state).toBe('unapproved');
    };
    const old = await w.code();
    w.write({ [STORY]: task('a', '- packages: pad') });
    const code = await w.code();
    await refused(w.terminal(['approve', 'g', old]), 'older plan');
    await refused(w.pawl('approve', 'g', code), 'no terminal');
    await refused(w.terminal(['approve', 'g', code], { env: { PAWL_ROLE: 'builder' } }), 'PAWL_ROLE');
    await refused(w.terminal(['approve', 'g', code], { env: { CLAUDECODE: '1' } }), 'Claude Code');
    await refused(w.terminal(['approve', 'g'], { input: 'n\n' }), 'Nothing was approved');
    await w.terminal(['approve', code]);
    await w.pawl('revoke');
    await refused(w.terminal(['approve', 'g', code]), 'before the approval was revoked');
    expect((await w.run()).json.reason).toContain('was revoked');
  });

  test('is ordered by the ledger under a clock that runs backwards, and asks nobody twice', async () => {
    const w = quickWorld();
    const at = (year) => {
      w.write({
        [`../${year}.cjs`]: `Date.prototype.toISOString = () => '${year}-01-01T00:00:00.000Z'; Date.now = () => ${year};`,
      });
      return { env: { NODE_OPTIONS: `--require ${w.dir}/${year}.cjs` } };
    };
    await w.terminal(['approve', 'g', await w.code()], at(2030));
    await w.pawlWith(at(2030), 'revoke');
    await w.terminal(['approve', 'g', await w.code()], at(2001));
    const again = await w.terminal(['approve', 'g']);
    expect([again.code, again.out.includes('[y/N]')]).toEqual([0, false]);
    expect((await w.events()).map(({ type, at }) => `${type} ${at.slice(0, 4)}`)).toEqual([
      'grant.made 2030',
      'grant.revoked 2030',
      'grant.made 2001',
    ]);
    expect((await w.run()).code).toBe(0);
  });
});

describe('a spent budget', () => {
  test('of attempts stops the run until a higher one is approved', async () => {
    const w = quickWorld({ intake: ONCE, script: { ...honest('a'), 'builder a 1': {} } });
    expect((await w.approveAndRun()).code).toBe(3);
    w.write({ [INTAKE]: w.read(INTAKE).replace('attempts: 1', 'attempts: 2') });
    expect((await w.run()).code).toBe(3);
    expect((await w.approveAndRun()).code).toBe(0);
    expect(w.calls('builder').map(({ attempt }) => attempt)).toEqual([1, 2]);
  });

  test('of time ends a running agent, at no cost in attempts, until a higher one is approved', async () => {
    const w = quickWorld({
      intake: 'budget: { minutes: 0.1 }',
      script: { ...honest('a'), 'tester a 1': { sh: 'sleep 300' } },
    });
    const { code, json } = await w.approveAndRun();
    expect([code, json.tasks[0].attempts]).toEqual([3, 0]);
    expect(json.reason).toContain('time budget is spent');
    w.script(honest('a'));
    w.write({ [INTAKE]: w.read(INTAKE).replace('0.1', '10') });
    expect((await w.run()).code).toBe(3);
    expect((await w.approveAndRun()).code).toBe(0);
  });
});
