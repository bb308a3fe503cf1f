import { InvalidArgumentError, Option } from 'commander';
import { ALLOWABLE, type GateId } from '../core/finding.ts';
import { DURATION_FORM, millisecondsIn } from '../core/plan/duration.ts';
import { Stop } from '../core/stop.ts';

function refuse(why: string): never {
  throw new InvalidArgumentError(why);
}

export const positive = (written: string): number =>
  /^[1-9]\d{0,8}$/.test(written) ? Number(written) : refuse('It must be a whole number, 1 or more.');

export const amountOf = (written: string): number =>
  (/^\$?\d*\.?\d+$/.test(written) && Number(written.replace('$', ''))) || refuse('It must be a number above 0.');

export const durationOf = (written: string): number => millisecondsIn(written) ?? refuse(DURATION_FORM);

export const nameOf = (written: string): string =>
  /^[^\p{C}]{1,100}$/u.test(written) ? written : refuse('It must be 1 to 100 plain characters.');

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const format = (...others: string[]): Option =>
  new Option('--format <format>', 'how to report').choices(['terminal', ...others]).default('terminal');

export const portOf = (written: string): number =>
  /^\d+$/.test(written) && Number(written) < 65_536 ? Number(written) : refuse('It must be a number from 0 to 65535.');

export const allowableGates = (written: string, earlier: GateId[] = []): GateId[] => [
  ...earlier,
  ALLOWABLE.find((gate) => gate === written.toLowerCase()) ??
    refuse(`Only these can be allowed: ${ALLOWABLE.join(', ')}.`),
];

export interface SigningFlags {
  signKey?: string;
  signer?: string;
}

export function signingOf({ signKey: key, signer }: SigningFlags): { key: string; signer: string } | Stop | undefined {
  if (key !== undefined && signer !== undefined) return { key, signer };
  return key === signer
    ? undefined
    : new Stop('input', '--sign-key and --signer go together.', 'Give both, or neither.');
}
