import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { opencode } from './opencode.ts';

export const WIRINGS = { claude, codex, opencode };
