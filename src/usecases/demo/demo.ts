import { existsSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { asset } from '../../assets.ts';
import { CONFIG_FILE } from '../../core/plan/paths.ts';
import { Stop } from '../../core/stop.ts';
import { shellQuote } from '../../core/text.ts';
import { createRepository } from '../../git/git.ts';
import { newPlan } from '../../planning/planner.ts';
import { type Env, without } from '../../process/env.ts';
import { writeWhole } from '../../process/files.ts';
import { storePin } from '../../project/authority.ts';
import type { Watcher } from '../../project/progress.ts';
import { openProject, type Project } from '../../project/project.ts';
import { type Proposal, propose } from '../approve/approval.ts';
import { runGoal } from '../run/run.ts';
import { DEMO_GOAL, DEMO_REQUEST, SAMPLE } from './sample.ts';

/** `pauseMs` is how long its agent takes over each attempt, so that a person can watch. */
export async function sampleProject(env: Env, pauseMs = 0, folder?: string): Promise<Project | Stop> {
  if (folder !== undefined && existsSync(folder))
    return new Stop('input', `${folder} is there already.`, 'Name a new folder.');
  const root = folder ?? mkdtempSync(join(tmpdir(), 'pawl-demo-'));
  const run = `${pauseMs > 0 ? `sleep ${pauseMs / 1000}; ` : ''}${[process.execPath, asset('demo-agent.cjs')].map(shellQuote).join(' ')}`;
  const config = stringify(
    {
      test: 'node --test',
      secrets: 'hidden',
      agents: { default: { host: 'command', run }, reviewer: { host: 'command', run } },
    },
    { lineWidth: 0 },
  );
  for (const [path, text] of Object.entries({ ...SAMPLE, [CONFIG_FILE]: config })) writeWhole(join(root, path), text);
  await createRepository(root, env, 'pawl demo', 'Print a report');
  return openProject(root, without(env, /^PAWL_ROLE$/));
}

/** The whole loop on the sample, which is the only place where it may be used: it grants without a person. */
export async function demo(
  project: Project,
  watcher: Watcher,
  show: (proposal: Proposal) => void,
): Promise<Project | Stop> {
  const proposal =
    (await newPlan(project, DEMO_GOAL, { words: DEMO_REQUEST }, watcher)) ?? (await propose(project, DEMO_GOAL));
  if (proposal instanceof Stop) return proposal;
  show(proposal);
  const pin = await storePin(project, proposal.plan.files);
  await project.ledger.append(DEMO_GOAL, { type: 'grant.made', goal: DEMO_GOAL, mode: 'review', by: 'demo', pin });
  return (await runGoal(project, DEMO_GOAL, {}, watcher)) ?? project;
}
