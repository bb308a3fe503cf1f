export const HOST_IDS = ['claude', 'codex', 'opencode', 'acp', 'api', 'command'] as const;
