import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import {
  type CommandPredicate,
  type Opened,
  openCommandEvidence,
  openTaskEvidence,
  type StatementSubject,
  statement,
  type TaskPredicate,
} from '../../core/evidence.ts';
import { Stop } from '../../core/stop.ts';
import { decode } from '../../core/text.ts';
import { findRepository } from '../../git/git.ts';
import { workingTree } from '../../git/working-tree.ts';
import type { Reconciled } from '../../outputs/proof.ts';
import { hashFile, watchArtifacts } from '../../process/artifacts.ts';
import type { Env } from '../../process/env.ts';
import { execute, mishap } from '../../process/execute.ts';
import { findFiles, writeWhole } from '../../process/files.ts';
import { sign, signatureFault } from '../../process/signatures.ts';

const TIMEOUT_MS = 6 * 3_600_000;
const MAX_RECORD_BYTES = 16 << 20;

export interface Place {
  dir: string;
  env: Env;
  signal: AbortSignal;
  onOutput(chunk: Buffer): void;
}

/** The repository around `dir`, or `dir` alone where there is none. */
function surroundings({ dir, env }: Place) {
  const repository = findRepository(dir, env);
  const root = repository instanceof Stop ? realpathSync(dir) : repository.root;
  const tree = async (leftOut: readonly string[]) =>
    repository instanceof Stop
      ? null
      : workingTree(
          repository,
          leftOut.filter((path) => !path.startsWith('../')),
        );
  return { root, tree };
}

async function perform(
  { env, signal, onOutput }: Place,
  dir: string,
  command: readonly string[],
  globs: readonly string[],
) {
  const harvest = watchArtifacts(dir, globs);
  const exit = await execute({ argv: command, cwd: dir, env, signal, onOutput, timeoutMs: TIMEOUT_MS });
  const accident = mishap(exit);
  if (accident)
    return new Stop(
      'broken',
      `\`${command.join(' ')}\` ${accident}, so there is no evidence.`,
      'Mend that, and run it again.',
    );
  const { artifacts, faults } = harvest();
  return { exit, artifacts, faults: [...(exit.code === 0 ? [] : [`the command exited ${exit.code}`]), ...faults] };
}

export interface RecordRequest {
  command: string[];
  artifacts: string[];
  out: string;
  signing?: { key: string; signer: string };
}

/** Runs a command and writes what happened. A run that failed is recorded too, as one that failed. */
export async function recordEvidence(
  place: Place,
  { command, artifacts: globs, out, signing }: RecordRequest,
): Promise<CommandPredicate | Stop> {
  const dir = realpathSync(place.dir);
  const key = signing && resolve(dir, signing.key);
  if (key && !existsSync(key)) return new Stop('input', `There is no key at ${key}.`, 'Name an SSH private key.');
  const { root, tree: treeOf } = surroundings(place);
  const outputs = () =>
    [out, ...(globs.length > 0 ? findFiles(dir, globs) : [])].map((path) => relative(root, resolve(dir, path)));
  const tree = await treeOf(outputs());
  const ran = await perform(place, dir, command, globs);
  if (ran instanceof Stop) return ran;

  const { exit, faults } = ran;
  const leftOut = outputs().filter((path) => !path.startsWith('../'));
  const predicate = {
    command,
    directory: relative(root, dir),
    tree,
    treeAfter: await treeOf(leftOut),
    leftOut,
    exitCode: exit.code,
    durationMs: exit.durationMs,
    outputSha256: exit.outputSha256,
    artifactGlobs: globs,
    faults,
    sandbox: 'none',
  };
  const artifacts = ran.artifacts.filter(({ name }) => resolve(dir, name) !== resolve(dir, out));
  const itself: StatementSubject = tree
    ? { name: 'tree', digest: { gitTree: tree } }
    : { name: 'output', digest: { output: exit.outputSha256 } };
  const text = statement('command', [...artifacts, itself], predicate);
  const signature = key && sign(text, 'pawl-evidence', key, signing.signer, place.env);
  if (signature instanceof Stop) return signature;
  writeWhole(resolve(dir, out), `${JSON.stringify({ ...JSON.parse(text), signature }, null, 2)}\n`);
  return predicate;
}

async function differences(
  place: Place,
  file: string,
  { subject, predicate }: Opened<CommandPredicate>,
): Promise<string[]> {
  const { root, tree } = surroundings(place);
  const dir = join(root, predicate.directory);
  const altered = subject.flatMap(({ name, digest }) => {
    if (digest.sha256 === undefined) return [];
    if (!existsSync(resolve(dir, name))) return `the artifact ${name} is missing`;
    return hashFile(resolve(dir, name)) === digest.sha256 ? [] : `the artifact ${name} has changed`;
  });
  const now = await tree([...predicate.leftOut, relative(root, file)]);
  const moved = predicate.tree !== null && now !== predicate.tree && now !== predicate.treeAfter;
  return [
    ...predicate.faults.map((fault) => `it records a failure: ${fault}`),
    ...altered,
    ...(moved ? ['the files are not the tree that it was made on'] : []),
  ];
}

const isOfCommand = (record: Opened<CommandPredicate> | Opened<TaskPredicate>): record is Opened<CommandPredicate> =>
  'command' in record.predicate;

/** A landing's record is of a tree in git, and not of the files as they lie. */
async function missingTree({ dir, env }: Place, { tree }: TaskPredicate): Promise<string[]> {
  const repository = findRepository(dir, env);
  const isThere =
    !(repository instanceof Stop) && /^[\da-f]+$/.test(tree) && (await repository.git.idOf(`${tree}^{tree}`));
  return isThere ? [] : ['this repository lacks the tree that it was made on'];
}

/** Derives a record again from what is on disk. Its command is run only on request, and only if all else holds. */
export async function reconcile(
  place: Place,
  path: string,
  options: { allowedSigners?: string; rerun?: boolean },
): Promise<Reconciled | Stop> {
  const file = resolve(realpathSync(place.dir), path);
  const stat = statSync(file, { throwIfNoEntry: false });
  if (!stat?.isFile() || stat.size > MAX_RECORD_BYTES)
    return new Stop(
      'input',
      `${path} is not a file of 16 MiB or less.`,
      'Name a record that `pawl evidence run` wrote.',
    );
  const text = decode(readFileSync(file));
  const landing = openTaskEvidence(text);
  const record = typeof landing === 'string' ? openCommandEvidence(text) : landing;
  if (typeof record === 'string') return { problems: [record], reran: false, signed: false };

  const signers = options.allowedSigners && resolve(place.dir, options.allowedSigners);
  const unvouched = signers && signatureFault(record.signed, 'pawl-evidence', record.signature, signers, place.env);
  const problems = [
    ...(unvouched ? [unvouched] : []),
    ...(isOfCommand(record) ? await differences(place, file, record) : await missingTree(place, record.predicate)),
  ];
  const result = {
    problems,
    reran: false,
    signed: record.signature !== undefined,
    signer: signers && !unvouched ? record.signature?.signer : undefined,
  };
  if (!options.rerun || problems.length > 0) return result;

  if (!isOfCommand(record)) {
    const { rerunLanding } = await import('./task-evidence.ts');
    const faults = await rerunLanding(place.dir, place.env, record.predicate, { signal: place.signal, emit() {} });
    return faults instanceof Stop
      ? faults
      : { ...result, reran: true, problems: faults.map((fault) => `run again, ${fault}`) };
  }
  const { directory, command, artifactGlobs } = record.predicate;
  const ran = await perform(place, join(surroundings(place).root, directory), command, artifactGlobs);
  return ran instanceof Stop
    ? ran
    : { ...result, reran: true, problems: ran.faults.map((fault) => `run again, ${fault}`) };
}
