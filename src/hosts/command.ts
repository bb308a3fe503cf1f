import { throughShell, which } from '../process/env.ts';
import { mishap } from '../process/execute.ts';
import type { Host } from './host.ts';
import type { Outage } from './outage.ts';
import { outageIn } from './outage.ts';

const EX_TEMPFAIL = 75;

export const command: Host = {
  async run({ agent, prompt, start }) {
    const exit = await start({ argv: throughShell(agent.run ?? ''), input: prompt, idleMs: agent.idle });
    const lastLine = exit.ended === 'exit' && exit.code !== 0 ? (exit.output.trim().split('\n').at(-1) ?? '') : '';
    const said = await outageIn(lastLine);
    const outage: Outage | undefined =
      exit.code === EX_TEMPFAIL || said?.limited ? { ...said } : said && { guessed: true };
    return {
      exit,
      reply: exit.stdout,
      outage,
      failure: outage ? `exited ${exit.code}, limited or down` : mishap(exit),
    };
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
