import type { Agent } from '../core/plan/config.ts';
import { api } from './api.ts';
import { claude } from './claude.ts';
import { command } from './command.ts';
import type { Host } from './host.ts';

export const HOSTS: Record<Agent['host'], Host> = { api, claude, command };
