import * as z from 'zod';
import { HOST_IDS } from './hosts.ts';
import { networkEntry } from './network.ts';
import { CONFIG_FILE } from './paths.ts';
import { choice, command, duration, fields, number, oneOrMany, type Parsed, parseYaml, version } from './yaml.ts';

export type Role = 'planner' | 'tester' | 'builder' | 'reviewer';

const MINUTE = 60_000;

const agent = z
  .preprocess(
    (value) => (typeof value === 'string' ? { host: value } : value),
    fields({
      host: choice(HOST_IDS),
      url: z.url({ protocol: /^https?$/ }).optional(),
      /** The variable that holds its key. */
      key_env: z.string().optional(),
      run: command.optional(),
      model: z.string().optional(),
      /** Dollars for a million tokens, where the host reports no cost. */
      price: fields({ input: number(z.number().min(0)), output: number(z.number().min(0)) }).optional(),
      /** The agent's own state, which it may write in a sandbox. */
      state: oneOrMany(z.string()).default([]),
      family: z.string().optional(),
      /** The name of the agent that stands in while this one's host is limited or down. */
      fallback: z.string().toLowerCase().optional(),
      /** What an `api` agent is asked for. Either kind of answer is taken. */
      answer: choice(['diff', 'files']).optional(),
      args: oneOrMany(z.coerce.string()).default([]),
      permissions: choice(['least', 'bypass']).default('least'),
      timeout: duration.default(45 * MINUTE),
      idle: duration.optional(),
    }).refine(({ host, run }) => (host !== 'command' && host !== 'acp') || run !== undefined, {
      message: 'This host has nothing to run.',
      params: { fix: 'Add "run:" with the command that starts the agent.' },
    }),
  )
  .meta({ accepts: { enum: HOST_IDS } });

const store = z.preprocess(
  (value, context) => {
    if (typeof value !== 'string' || !value.includes('://')) return value;
    const params = { fix: 'Write "ledger: postgres", and put the address in PAWL_DATABASE_URL.' };
    context.issues.push({
      code: 'custom',
      input: '',
      message: "A database's address does not belong in a file.",
      params,
    });
    return 'postgres';
  },
  choice(['sqlite', 'postgres']),
);

export const configSchema = fields({
  version,
  test: command,
  junit: oneOrMany(z.string()).default([]),
  setup: command.optional(),
  checks: oneOrMany(command).default([]),
  notify: command.optional(),
  /** Which forge the remote is, where its name doesn't tell. */
  forge: choice(['github', 'gitlab']).optional(),
  lease: duration.default(60 * MINUTE),
  timeout: duration.default(20 * MINUTE),
  jobs: number(z.number().int().min(1)).optional(),
  ledger: store.default('sqlite'),
  /** The silence after which a fleet's worker counts as lost. */
  heartbeat: duration.default(20_000),
  agents: z
    .record(
      z
        .string()
        .toLowerCase()
        .regex(/^[\w][\w.-]*$/),
      agent,
    )
    .superRefine((agents, context) => {
      for (const [name, { fallback }] of Object.entries(agents)) {
        if (fallback === undefined || (fallback !== name && Object.hasOwn(agents, fallback))) continue;
        const params = { fix: 'Name another entry of "agents".' };
        context.addIssue({
          code: 'custom',
          path: [name, 'fallback'],
          message: `There is no other agent named "${fallback}".`,
          params,
        });
      }
    })
    .default({}),
  sandbox: z
    .preprocess((value) => (value === false ? 'off' : value), choice(['auto', 'require', 'off']))
    .default('auto'),
  /** All that a sandboxed command may reach. Without it, anything. */
  network: oneOrMany(networkEntry).optional(),
  /** Whether a sandboxed command sees the credential stores in the home folder. Without it, it does. */
  secrets: choice(['hidden', 'readable']).optional(),
  /** The hidden paths that it may read all the same. */
  readable: oneOrMany(z.string().min(1)).optional(),
  /** The only secret variables that agents and tests get, beside a host's own key. Without it, they get them all. */
  secret_variables: oneOrMany(z.string().min(1)).optional(),
  /** The SSH key that signs each landing's evidence, and the name that an allowed-signers file knows it by. */
  sign: fields({ key: z.string().min(1), signer: z.string().min(1) }).optional(),
  /** Whether a retry starts from the refused work. A `command` agent's default is `fresh`, and any other's `resume`. */
  retry: choice(['resume', 'fresh']).optional(),
  /** One agent writes a task's tests and its code, and pawl measures the two halves apart. */
  one_agent: z.boolean().optional(),
  /** With `note`, a task may write an ordinary file that it doesn't list, and lands with a note of that. Without it, a person is asked. */
  unlisted_files: choice(['note', 'ask']).optional(),
  held_out: z.boolean().default(false),
  flaky: fields({ repeats: number(z.number().int().min(0)).default(2), budget: duration.default(10_000) }).prefault({}),
  mutation: fields({
    most: number(z.number().int().min(0)).default(6),
    budget: duration.default(10_000),
    threshold: number(z.number().min(0).max(100))
      .transform((share) => (share <= 1 ? share * 100 : share))
      .optional(),
  }).prefault({}),
  lessons: fields({
    times: number(z.number().int().min(2)).default(3),
    tasks: number(z.number().int().min(2)).default(2),
  }).prefault({}),
  intent: fields({ auto_trigger: z.boolean().default(true) }).optional(),
});

export type Config = z.infer<typeof configSchema>;
export type Agent = z.infer<typeof agent>;

export const parseConfig = (text: string): Parsed<Config> => parseYaml(configSchema, CONFIG_FILE, text);

/** Review is opted into by naming a reviewer. Every other role falls back on `default`, then on Claude Code. */
export const agentFor = ({ agents }: Config, role: Role): Agent =>
  agents[role] ?? agents.default ?? agent.parse('claude');

export const hasReviewer = (config: Config): boolean => config.agents.reviewer !== undefined;
