// The one maker of a commit that `pawl verify` can prove, for a task and for a loop.

import { type StatementSubject, statement, withSignature } from '../core/evidence.ts';
import { sha256 } from '../core/hash.ts';
import { type Broken, broken, isBroken } from '../core/outcome.ts';
import type { Config } from '../core/plan/config.ts';
import type { SuiteRun } from '../core/results.ts';
import { Stop } from '../core/stop.ts';
import { lastingCommit } from '../git/commits.ts';
import { changeHash, treeOf } from '../git/trees.ts';
import type { Env } from '../process/env.ts';
import { sign } from '../process/signatures.ts';
import type { Start } from '../proof/run-commands.ts';
import { fromHome } from '../workspace/credential-stores.ts';
import type { Session } from './session.ts';

export interface ProvenWork {
  task: string;
  /** The commit's message without its trailers. */
  message: string;
  /** The commit that the branch began from. */
  base: string;
  parent: Start;
  /** The suite, on the very tree that is to go on top of `parent`. */
  suite: SuiteRun;
  artifacts?: readonly StatementSubject[];
  /** All else that the evidence is to say. */
  details: Record<string, unknown>;
}

export interface ProvenCommit {
  commit: string;
  /** The evidence, for the commit's note, and its hash. */
  note: string;
  evidence: string;
}

/** Adds the signature that the config asks for. pawl's own process makes it, so no command ever needs the key. */
function signed(text: string, { sign: by }: Config, env: Env): string | Broken {
  if (!by) return text;
  const signature = sign(text, 'pawl-evidence', fromHome(env, by.key), by.signer, env);
  if (signature instanceof Stop)
    return broken(`The config asks for signed landings, so nothing landed. ${signature.message}`);
  return withSignature(text, signature);
}

export async function provenCommit(
  { project, goal, config, emit }: Session,
  { task, message, base, parent, suite, artifacts = [], details }: ProvenWork,
): Promise<ProvenCommit | Broken> {
  const { git, objects, env } = project;
  const { record, runners, tests } = suite;
  const { tree } = record;
  const tally = (status: string) => tests.filter((test) => test.status === status).length;
  const [baseTree, change] = await Promise.all([treeOf(git, base), changeHash(git, base, tree)]);
  const text = statement('task', [{ name: `${goal}/${task}`, digest: { gitTree: tree } }, ...artifacts], {
    ...details,
    goal,
    task,
    tree,
    parentTree: parent.tree,
    sinceBase: { tree: baseTree, change },
    messageSha256: sha256(message),
    messageSubject: message.split('\n')[0],
    worker: record.worker,
    proof: runners.length > 0 ? 'per-test' : 'exit-code',
    green: { ...record, runners, passed: tally('passed'), failed: tally('failed'), skipped: tally('skipped') },
  });
  const note = signed(text, config, env);
  if (isBroken(note)) return note;
  const evidence = await objects.put(note);
  const trailers = `Pawl-Goal: ${goal}\nPawl-Task: ${task}\nPawl-Evidence: sha256:${evidence}`;
  const { commit, unsigned } = await lastingCommit(git, tree, parent.commit, `${message}\n\n${trailers}\n`);
  if (unsigned) emit({ type: 'note', text: unsigned });
  return { commit, note, evidence };
}

/** What the evidence says of the protection that the measurements had. */
export const protectionOf = (config: Config, sandbox: string, closedNetwork?: boolean) => ({
  sandbox,
  network: closedNetwork ? config.network : 'open',
  secrets: sandbox !== 'none' && config.secrets === 'hidden' ? 'hidden' : 'readable',
});
