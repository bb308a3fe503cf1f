import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { hashOf } from '../../src/core/hash.ts';
import { BROWSER } from '../support/tools.js';
import { BASE, blockers, honest, lacks, ONCE, quickWorld, task } from '../support/world.js';

const MAKE = ['sh', '-c', 'mkdir -p out; echo made > out/a.txt; echo x >> ../runs'];
const record = (w, flags = [], command = MAKE) =>
  w.pawl('evidence', 'run', '--artifact', 'out/*.txt', '--out', 'e.json', ...flags, '--', ...command);
const verify = (w, ...flags) => w.pawl('evidence', 'verify', 'e.json', ...flags);

function withKeys(w) {
  w.sh(
    'for name in mine theirs; do ssh-keygen -q -t ed25519 -N "" -f ../$name; done; echo "me $(cat ../mine.pub)" > ../signers',
  );
  return w;
}
const signedBy = (key) => ['--sign-key', `../${key}`, '--signer', 'me'];

describe('a record', () => {
  test('is an in-toto statement, and is verified without running its command unless asked', async () => {
    const w = quickWorld();
    expect((await record(w)).code).toBe(0);
    expect(JSON.parse(w.read('e.json'))).toMatchObject({
      _type: 'https://in-toto.io/Statement/v1',
      subject: [{ name: 'out/a.txt', digest: { sha256: w.sh('sha256sum out/a.txt').slice(0, 64) } }, { name: 'tree' }],
      predicate: { command: MAKE, exitCode: 0 },
    });
    expect(await verify(w)).toMatchObject({ code: 0, out: expect.stringContaining('has not run the command') });
    expect(w.read('../runs')).toBe('x\n');
    expect([(await verify(w, '--rerun')).code, w.read('../runs')]).toEqual([0, 'x\nx\n']);
  });

  test.each([
    ['a missing artifact', {}, ['true'], 1, 'is missing'],
    ['an artifact left from before', { 'out/a.txt': 'old' }, ['true'], 1, 'left from before'],
    ['a command that fails', {}, ['sh', '-c', `${MAKE[2]}; exit 3`], 1, 'exited 3'],
    ['a command that crashes', {}, ['sh', '-c', 'kill -9 $$'], 4, 'crashed'],
  ])('fails for %s', async (_what, files, command, code, told) => {
    const w = quickWorld();
    w.write(files);
    expect(await record(w, [], command)).toMatchObject({ code, out: expect.stringContaining(told) });
    expect((await verify(w)).code).not.toBe(0);
  });

  test.each([
    ['an artifact', () => ({ 'out/a.txt': 'other' }), 'has changed'],
    ['the source', () => ({ 'src/old.js': '' }), 'not the tree'],
    ['the record', (w) => ({ 'e.json': w.read('e.json').replace('"none"', '"bubblewrap"') }), 'self-hash'],
  ])('is refused once %s has changed', async (_what, edit, told) => {
    const w = quickWorld();
    await record(w);
    w.write(edit(w));
    expect(await verify(w)).toMatchObject({ code: 1, out: expect.stringContaining(told) });
  });

  test('under allowed signers is refused if unsigned, signed by another key, or edited and hashed again', async () => {
    const w = withKeys(quickWorld());
    const vouched = async () => (await verify(w, '--allowed-signers', '../signers')).code;
    await record(w);
    expect(await vouched()).toBe(1);
    await record(w, signedBy('theirs'));
    expect(await vouched()).toBe(1);
    await record(w, signedBy('mine'));
    expect(await vouched()).toBe(0);
    const { selfHash: _, signature, ...body } = JSON.parse(w.read('e.json'));
    body.predicate.command = ['npm', 'run', 'e2e'];
    w.write({ 'e.json': JSON.stringify({ ...body, selfHash: hashOf(body), signature }) });
    expect([(await verify(w)).code, await vouched()]).toEqual([0, 1]);
  });
});

test("a signed grant needs no terminal, holds only under the user's own allowed signers, and travels with the commits", async () => {
  const w = withKeys(quickWorld());
  const approve = async (key, env) => w.pawlWith({ env }, 'approve', 'g', await w.code(), ...signedBy(key));
  w.git('config', 'gpg.ssh.allowedSignersFile', `${w.dir}/signers`);
  expect((await approve('theirs')).code).toBe(1);

  w.write({ '../planted/pawl/allowed_signers': `me ${w.read('../theirs.pub')}` });
  await approve('theirs', { XDG_CONFIG_HOME: `${w.dir}/planted` });
  expect([(await w.run()).json.grant, (await w.pawl('verify')).code]).toEqual(['does not hold', 1]);

  expect([(await approve('mine')).code, (await w.run()).code]).toEqual([0, 0]);
  const range = async (file) => (await w.pawl('verify', 'main..pawl/g', '--allowed-signers', file)).code;
  expect([await range('../signers'), await range('../planted/pawl/allowed_signers')]).toEqual([0, 1]);
});

test('a fresh clone with no ledger tells which commits are proven, and refuses an amended one', async () => {
  const w = quickWorld({ story: task('a') + task('b'), script: honest('a', 'b') });
  await w.approveAndRun();
  w.sh('git clone -q -b pawl/g . ../clone; cd ../clone; git config user.name T; git config user.email t@example.com');
  const inClone = (command) => w.sh(`cd ../clone && ${command}`);
  const verdicts = async () => {
    const { code, json } = await w.pawl('-C', '../clone', 'verify', 'origin/main..HEAD', '--json');
    return [code, json.commits?.map(({ status }) => status) ?? json.error.fix];
  };
  expect(await verdicts()).toEqual([1, 'git fetch origin refs/notes/pawl:refs/notes/pawl']);
  inClone('git fetch -q origin refs/notes/pawl:refs/notes/pawl; git config notes.rewriteRef refs/notes/pawl');
  expect(await verdicts()).toEqual([0, ['proven', 'proven']]);
  for (const amend of [
    'echo >> src/b.js; git commit -qa --amend --no-edit',
    'git log -1 --format=%B | sed s/+/-/ | git commit -q --amend -F -',
  ]) {
    inClone(`git reset -q --hard origin/pawl/g; ${amend}; git commit -q --allow-empty -m mine`);
    expect(await verdicts()).toEqual([1, ['proven', 'refused', 'unproven']]);
  }
});

describe("a task's check with artifacts", () => {
  test.skipIf(lacks('browser', 'sandbox'))("keeps a real browser's screenshot in the evidence", async () => {
    const quiet =
      '--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync';
    const shoot = `${BROWSER} --headless ${process.getuid() === 0 ? '--no-sandbox' : ''} ${quiet} --user-data-dir="$TMPDIR/profile" --screenshot=shot.png "file://$PWD/page.html"`;
    const story = `## a: Page\n- kind: chore\n- files: page.html\n- check: ${shoot}\n- artifacts: *.png\n`;
    const w = quickWorld({
      story,
      config: { sandbox: 'require' },
      script: { builder: { write: { 'page.html': '<h1>Hello</h1>' } } },
    });
    const { code, out } = await w.approveAndRun();
    expect(code, out).toBe(0);
    const { name, digest } = JSON.parse(w.git('notes', '--ref', 'pawl', 'show', 'pawl/g')).subject[1];
    expect([name, readFileSync(`${w.root}/.git/pawl/objects/${digest.sha256}`).toString('latin1', 1, 4)]).toEqual([
      'shot.png',
      'PNG',
    ]);
    expect(readdirSync(w.root)).not.toContain('shot.png');
  });

  test('is refused where the builder supplied the artifact itself', async () => {
    const story = '## a: Page\n- kind: chore\n- files: shot.png\n- check: true\n- artifacts: *.png\n';
    const w = quickWorld({ files: BASE, story, intake: ONCE, script: { builder: { write: { 'shot.png': 'fake' } } } });
    expect(blockers((await w.approveAndRun()).json)).toEqual(['checks']);
  });
});

test("signers are never named in vain: a goal's name is no range of commits", async () => {
  const { code, out } = await quickWorld().pawl('verify', 'g', '--allowed-signers', 'signers');
  expect([code, out]).toEqual([2, expect.stringContaining('needs a range')]);
});
