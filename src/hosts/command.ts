import { throughShell, which } from '../process/env.ts';
import { mishap } from '../process/execute.ts';
import type { Host } from './host.ts';

export const command: Host = {
  async run({ agent, prompt, start }) {
    const exit = await start({ argv: throughShell(agent.run ?? ''), input: prompt, idleMs: agent.idle });
    return { exit, reply: exit.stdout, failure: mishap(exit) };
  },

  diagnose({ run = '' }, env) {
    // Anything more than a plain first word is the shell's to make sense of.
    const program = /^([\w.-]+)(?:\s|$)/.exec(run)?.[1];
    const builtIn = /^(cd|if|for|while|case|exec|export|set|source|exit|\.)$/;
    if (program === undefined || builtIn.test(program) || which(program, env)) return undefined;
    return { message: `${program} is not on the PATH.`, fix: 'Install it, or correct "run" in the config.' };
  },

  state: () => ({ writable: [], readOnly: [] }),
};
