import * as z from 'zod';
import type { Fork } from '../git/remote.ts';
import type { Client, Forge, PullRequest, Remark } from './forge.ts';

/** glab puts the project of the current repository in place of `:id`. */
const projectAt = (path?: string | number): string =>
  `projects/${path === undefined ? ':id' : encodeURIComponent(path)}`;
const requestsTo = (fork?: Fork): string => `${projectAt(fork?.upstream)}/merge_requests`;

const STATES: Record<string, PullRequest['state']> = { merged: 'merged', closed: 'closed' };
const PAGE = 100;

const mergeRequest = z.object({
  iid: z.number(),
  web_url: z.string(),
  description: z.string().nullable(),
  state: z.string().default('opened'),
  source_project_id: z.number().nullable(),
  target_project_id: z.number(),
  head_pipeline: z.object({ id: z.number(), project_id: z.number().optional() }).nullish(),
});
const issue = z.object({ title: z.string(), description: z.string().nullish() });
const note = z.object({
  body: z.string(),
  author: z.object({ username: z.string() }),
  system: z.boolean().optional(),
  resolved: z.boolean().nullish(),
  position: z
    .object({ new_path: z.string(), new_line: z.number().nullable(), old_line: z.number().nullish() })
    .nullish(),
});
const discussions = z.array(z.object({ notes: z.array(note) }));
const jobs = z.array(z.object({ name: z.string(), allow_failure: z.boolean(), failure_reason: z.string().optional() }));

const sending = (method: string, path: string): string[] => [
  'api',
  '--method',
  method,
  path,
  '--header',
  'Content-Type: application/json',
  '--input',
  '-',
];

function remarkOn({ notes }: z.infer<typeof discussions>[number]): Remark | [] {
  // A plain comment has no `resolved` flag, so it always counts.
  if (!notes.some(({ system, resolved }) => !system && !resolved)) return [];
  const { new_path: path, new_line, old_line } = notes[0]?.position ?? {};
  const line = new_line ?? old_line;
  const text = notes.map(({ author, body }) => `${author.username}: ${body}`).join('\n');
  return { kind: 'comment', about: [path, line].filter(Boolean).join(':') || 'the whole change', text };
}

const idOf = async (client: Client, path: string): Promise<number> =>
  (await client.json(z.object({ id: z.number() }), ['api', projectAt(path)])).id;

async function allOf<Item>(client: Client, schema: z.ZodType<Item[]>, path: string, page = 1): Promise<Item[]> {
  const found = await client.json(schema, ['api', `${path}per_page=${PAGE}&page=${page}`]);
  return found.length < PAGE ? found : [...found, ...(await allOf(client, schema, path, page + 1))];
}

export const gitlab: Forge = {
  program: 'glab',

  async issue(client, number) {
    const { title, description } = await client.json(issue, ['api', `projects/:id/issues/${number}`]);
    return { number, title, body: description ?? '' };
  },

  async find(client, { branch, fork }) {
    const query = new URLSearchParams({ state: 'all', source_branch: branch });
    const listed = await client.json(z.array(mergeRequest), ['api', `${requestsTo(fork)}?${query}`]);
    const own = fork && (await idOf(client, fork.own));
    return listed
      .filter((one) => one.source_project_id === (own ?? one.target_project_id))
      .map(({ iid, web_url, description, state }) => ({
        number: iid,
        url: web_url,
        body: description ?? '',
        state: STATES[state] ?? 'open',
      }));
  },

  async open(client, { branch, fork, base = 'main', title, body }) {
    const target_project_id = fork && (await idOf(client, fork.upstream));
    const fields = { source_branch: branch, target_branch: base, target_project_id, title, description: body };
    return (await client.json(mergeRequest, sending('POST', `${projectAt(fork?.own)}/merge_requests`), fields)).web_url;
  },

  async setBody(client, { number, fork }, body) {
    await client.json(mergeRequest, sending('PUT', `${requestsTo(fork)}/${number}`), { description: body });
  },

  async remarks(client, { number, fork }) {
    const request = `${requestsTo(fork)}/${number}`;
    const remarks = (await allOf(client, discussions, `${request}/discussions?`)).flatMap(remarkOn);
    const pipeline = (await client.json(mergeRequest, ['api', request])).head_pipeline;
    const failed = pipeline
      ? await allOf(client, jobs, `${projectAt(pipeline.project_id)}/pipelines/${pipeline.id}/jobs?scope=failed&`)
      : [];
    for (const { name, allow_failure: isOptional, failure_reason: text = '' } of failed)
      if (!isOptional) remarks.push({ kind: 'check', about: name, text });
    return remarks;
  },
};
