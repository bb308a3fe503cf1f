import { Stop } from '../core/stop.ts';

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
