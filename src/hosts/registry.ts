import type { Agent } from '../core/plan/config.ts';
import { acp } from './acp.ts';
import { api } from './api.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { command } from './command.ts';
import type { Host } from './host.ts';
import { opencode } from './opencode.ts';

export const HOSTS: Record<Agent['host'], Host> = { acp, api, claude, codex, command, opencode };
