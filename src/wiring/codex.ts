import { join } from 'node:path';
import { parse, stringify, TomlError } from 'smol-toml';
import { shellQuote } from '../core/text.ts';
import { codexHome } from '../hosts/codex.ts';
import { hooksIn, Unreadable, type Wiring } from './edit.ts';
import { skillIn } from './skill.ts';

/** pawl's table and any below it, up to the next that isn't, less the comments that lead into that one. */
const OURS = /(?:^\r?\n)?^\[mcp_servers\.pawl(?:\.[^\]\n]*)?\].*\r?\n(?:^(?!\[|#|\r?$).*(?:\r?\n|$))*/gm;

function checked(text: string): string | Unreadable {
  try {
    parse(text.replace(/^\ufeff/, ''));
    return text;
  } catch (error) {
    if (error instanceof TomlError) return new Unreadable(error.message.split('\n')[0] ?? '', error.line);
    throw error;
  }
}

/** Codex gives an MCP server only a short list of variables. pawl needs these to find its state, and to run the project's tools. */
const FORWARDED = [
  ...['XDG_CACHE_HOME', 'XDG_CONFIG_HOME', 'CODEX_HOME', 'PAWL_DATABASE_URL', 'PAWL_ROLE', 'PAWL_GOAL', 'PAWL_TASK'],
  ...[
    'GIT_CONFIG_GLOBAL',
    'GIT_CONFIG_NOSYSTEM',
    'SSH_AUTH_SOCK',
    'NODE_PATH',
    'NODE_OPTIONS',
    'VIRTUAL_ENV',
    'CONDA_PREFIX',
  ],
  ...[
    'PYTHONPATH',
    'PYENV_ROOT',
    'GOPATH',
    'GOPROXY',
    'GOFLAGS',
    'CARGO_HOME',
    'RUSTUP_HOME',
    'JAVA_HOME',
    'GRADLE_USER_HOME',
  ],
  ...[
    'HTTP_PROXY',
    'HTTPS_PROXY',
    'NO_PROXY',
    'http_proxy',
    'https_proxy',
    'no_proxy',
    'SSL_CERT_FILE',
    'NODE_EXTRA_CA_CERTS',
  ],
  ...['ANTHROPIC_API_KEY', 'ANTHROPIC_BASE_URL', 'OPENAI_API_KEY', 'OPENAI_BASE_URL', 'CODEX_API_KEY'],
];

export const codex: Wiring = {
  edits(env, [command = '', ...args]) {
    const table = stringify({
      mcp_servers: { pawl: { command, args: [...args, 'mcp'], tool_timeout_sec: 3600, env_vars: FORWARDED } },
    }).trimEnd();
    const add = (text: string) => {
      const own = text.replace(OURS, '');
      return text.includes(table) ? text : checked(`${own}${own && (own.endsWith('\n') ? '\n' : '\n\n')}${table}\n`);
    };
    return [
      hooksIn(join(codexHome(env), 'hooks.json'), `${[command, ...args].map(shellQuote).join(' ')} hook codex`),
      { path: join(codexHome(env), 'config.toml'), add, remove: (text) => checked(text.replace(OURS, '')) },
      skillIn(codexHome(env)),
    ];
  },
  note: 'Codex skips a hook until you trust it: start it, and review them under /hooks.',
};
