// Random histories, judged by git and the suite alone. PAWL_HISTORIES=200 tries more of them than CI has time for.
import { expect, test } from 'vitest';
import { seeded } from '../../bench/rig.js';
import { chore, quickWorld } from '../support/world.js';

const HISTORIES = Number(process.env.PAWL_HISTORIES ?? 4);
const FIRST_SEED = Number(process.env.PAWL_FIRST_HISTORY ?? 1);
const FILES = ['a.txt', 'b.txt', 'h.txt', 'notes'];
const LINES = Array.from({ length: 16 }, (_, n) => `line ${n}\n`).join('');
/** It fails if a task's line has been moved to the top of its file. */
const SUITE = `! head -qn1 ${FILES.join(' ')} | grep -q task`;
const WRITES_BY_HAND = ['a commit by hand', 'a merge with an edit', 'an amend'];

/** Goal g has the tasks a and b, and goal h stands on it. A builder adds its one line in the middle of its file. */
async function stackedGoals() {
  const adds = `f=$PAWL_TASK.txt; { head -n8 $f; echo task $PAWL_TASK; tail -n+9 $f; } > new; mv new $f`;
  const files = Object.fromEntries(FILES.map((name) => [name, LINES.replaceAll('line', `line ${name}`)]));
  const w = quickWorld({
    files,
    story: chore('a') + chore('b', '- after: a'),
    script: { builder: { sh: adds } },
    config: { test: SUITE, sandbox: 'off' },
  });
  w.write({
    '.pawl/goals/h/intake.md': '# Next\n',
    '.pawl/goals/h/stories/s.md': chore('h'),
    '.git/info/exclude': '.pawl\n',
  });
  w.sh('echo > purged && git add purged && git commit -qm mistake');
  w.sh('git init -q --bare ../origin.git && git remote add origin ../origin.git && git push -q origin main');
  await w.approveAndRun();
  w.git('switch', '-q', '--detach', 'pawl/g');
  await w.terminal(['approve', 'h', await w.code('h')]);
  await w.pawl('run', 'h');
  w.sh('git switch -q main && mkdir ../saved && cp -a . ../saved/repo && cp -a ../origin.git ../saved/');
  return w;
}

/** What people do to the two branches. One that git refuses, for a conflict, is given up. */
function actsOf(w, random) {
  let made = 0;
  const pick = (items) => items[Math.floor(random() * items.length)];
  const tries = (command) =>
    w.sh(
      `{ ${command}; } >/dev/null 2>&1 && echo yes || { git rebase --abort; git cherry-pick --abort; git reset --hard; } >/dev/null 2>&1; true`,
    ) === 'yes';
  const addLine = (who, file = pick(FILES)) => {
    const lines = w.read(file).split('\n');
    w.write({
      [file]: lines.toSpliced(1 + Math.floor(random() * (lines.length - 1)), 0, `${who} ${++made}`).join('\n'),
    });
  };
  const on = (branch, act) => {
    w.git('switch', '-q', branch);
    act();
    w.git('switch', '-q', 'main');
  };
  /** Settles every conflict by keeping both sides. */
  const merge = (other, edit = () => {}) => {
    w.sh(
      `git merge -q --no-commit --no-ff ${other} >/dev/null 2>&1; sed -i.bak '/^[<=>]\\{7\\}/d' ${FILES.join(' ')}; rm *.bak`,
    );
    edit();
    w.sh('git add -A && git commit -q --allow-empty -m merge');
  };
  const commitLine = (who, flags = '') => {
    addLine(who);
    w.sh(`git commit -qa ${flags || `-m '${who} ${made}'`}`);
  };
  const acts = {
    'main moves': () => commitLine('main'),
    'a commit by hand': () => on('pawl/g', () => commitLine('hand')),
    'a commit by hand on top': () => on('pawl/h', () => commitLine('hand')),
    'a merge with an edit': () => {
      commitLine('main');
      on('pawl/g', () => merge('main', () => addLine('hand')));
    },
    'an amend': () =>
      on('pawl/g', () => tries('git merge-base --is-ancestor HEAD main') || commitLine('hand', '--amend --no-edit')),
    'a rebase': () => on('pawl/g', () => tries('git rebase main')),
    'a cherry-pick': () => tries(`git cherry-pick pawl/g~${pick([0, 1])}`),
    'a merge of a part': () => tries('git merge --no-ff --no-edit pawl/g~1'),
    'a merge that is reverted': () =>
      tries(
        `! git merge-base --is-ancestor pawl/g main && git merge --no-ff --no-edit pawl/g && git revert --no-edit -m 1 HEAD`,
      ),
    'a squash that is reverted': () =>
      tries('git merge --squash pawl/g && git commit -m squash && git revert --no-edit HEAD'),
    'a force-push': () =>
      tries(
        'test -e purged && git push origin main && m=$(git rev-parse :/mistake) && git rebase --onto $m^ $m main && git push -f origin main',
      ),
  };
  return { acts, pick, on, merge, tries, addLine };
}

test(`in ${HISTORIES} random histories no line is lost, and verify proves only what was measured`, {
  timeout: HISTORIES * 60_000,
}, async () => {
  const w = await stackedGoals();
  const linesOn = (branch, word) => w.sh(`git grep -h '^${word}' ${branch} || true`).split('\n').filter(Boolean).sort();
  let proven = 0;
  for (let seed = FIRST_SEED; seed < FIRST_SEED + HISTORIES; seed++) {
    w.sh('rm -rf .git ./* ../origin.git && cp -a ../saved/repo/. . && cp -a ../saved/origin.git ..');
    const { acts, pick, on, merge, tries, addLine } = actsOf(w, seeded(seed));
    // Only a branch with no line of a person's can be proven, so every other history has none.
    const names = Object.keys(acts).filter((name) => seed % 2 === 1 || !WRITES_BY_HAND.includes(name));
    const chosen = [...Array.from({ length: 4 }, () => pick(names)), 'main moves'];
    for (const name of chosen) acts[name]();
    // Where a merge has brought the purged commit back to main, that is meant.
    if (w.exists('purged')) w.git('push', '-q', 'origin', 'main');
    const story = `History ${seed}: ${chosen.join(', ')}`;

    for (const [goal, tasks] of [
      ['g', ['a', 'b']],
      ['h', ['a', 'b', 'h']],
    ]) {
      const branch = `pawl/${goal}`;
      const [tip, byHand] = [w.git('rev-parse', branch), linesOn(branch, 'hand')];
      let synced = await w.pawl('sync', goal);
      if (synced.code !== 0) {
        const [, advice, onto] = /git merge (\w+)|(--onto)/.exec(synced.out) ?? [];
        expect([w.git('rev-parse', branch), advice ?? onto], `${story}\n${synced.out}`).toEqual([
          tip,
          expect.any(String),
        ]);
        if (advice) on(branch, () => merge(advice));
        synced = await w.pawl('sync', goal, ...(onto ? ['--onto', 'pawl/g'] : []));
      }
      const said = `${story}\n${synced.out}`;
      // A goal that main has whole is left where it is.
      const result = synced.out.includes('has all of') ? 'main' : branch;
      expect(synced.code, said).toBe(0);
      expect(linesOn(result, 'hand'), said).toEqual(expect.arrayContaining(byHand));
      expect([...new Set(linesOn(result, 'task'))], said).toEqual(tasks.map((id) => `task ${id}`));
      if (goal === 'g') expect(w.git('ls-tree', result, 'purged'), said).toBe(w.git('ls-tree', 'main', 'purged'));
    }

    const [start, tip] = ['main', 'pawl/g'].map((name) => w.git('rev-parse', name));
    const isAllPawls = w.git('log', '--format=%H', '--invert-grep', '--grep=^Pawl-Task', `main..${tip}`) === '';
    for (const how of [
      'git merge --no-ff --no-edit pawl/g',
      'git merge --squash pawl/g && git commit -m "g (#1)"',
      'git cherry-pick main..pawl/g',
    ]) {
      w.git('reset', '-q', '--hard', start);
      if (pick([true, false])) acts['main moves']();
      const base = w.git('rev-parse', 'main');
      if (!tries(how) || w.git('rev-parse', 'main^{tree}') === w.git('rev-parse', `${base}^{tree}`)) continue;
      const tamper = pick([
        undefined,
        undefined,
        () => addLine('stray'),
        () => w.sh("{ echo task b; grep -v 'task b' b.txt; } > new; mv new b.txt"),
      ]);
      tamper?.();
      if (tamper) w.sh('git commit -qa --amend --no-edit');
      const { code, json, out } = await w.pawl('verify', `${base}..main`, '--json');
      const isRebasedElsewhere = how.includes('cherry-pick') && base !== start;
      expect(code === 0, `${story}, ${how}\n${out}`).toBe(isAllPawls && !tamper && !isRebasedElsewhere);
      if (code !== 0) continue;
      proven++;
      w.sh(SUITE);
      expect(json.commits.at(-1).measured).toBe(w.git('diff', 'main', tip) === '');
    }
  }
  expect(proven).toBeGreaterThan(0);
});
