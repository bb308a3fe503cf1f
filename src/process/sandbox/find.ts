import type { Env } from '../env.ts';
import { bubblewrap } from './bubblewrap.ts';
import type { NoSandbox, Sandbox } from './sandbox.ts';
import { seatbelt } from './seatbelt.ts';

/** The sandbox that works on this machine, or why none does. */
export const findSandbox = (env: Env): Sandbox | NoSandbox =>
  process.platform === 'darwin' ? seatbelt() : bubblewrap(env);
