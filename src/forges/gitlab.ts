import * as z from 'zod';
import type { Forge, Remark } from './forge.ts';

// glab puts the project of the current repository in place of `:id`.
const REQUESTS = 'projects/:id/merge_requests';
const PAGE = 100;

const mergeRequest = z.object({
  iid: z.number(),
  web_url: z.string(),
  description: z.string().nullable(),
  source_project_id: z.number(),
  target_project_id: z.number(),
  head_pipeline: z.object({ id: z.number() }).nullish(),
});
const issue = z.object({ title: z.string(), description: z.string().nullish() });
const note = z.object({
  body: z.string(),
  author: z.object({ username: z.string() }),
  resolvable: z.boolean(),
  resolved: z.boolean().nullish(),
  position: z.object({ new_path: z.string(), new_line: z.number().nullable() }).nullish(),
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
  if (!notes.some(({ resolvable, resolved }) => resolvable && !resolved)) return [];
  const { new_path: path, new_line: line } = notes[0]?.position ?? {};
  const text = notes.map(({ author, body }) => `${author.username}: ${body}`).join('\n');
  return { kind: 'comment', about: [path, line].filter(Boolean).join(':') || 'the whole change', text };
}

export const gitlab: Forge = {
  program: 'glab',

  async issue(client, number) {
    const { title, description } = await client.json(issue, ['api', `projects/:id/issues/${number}`]);
    return { number, title, body: description ?? '' };
  },

  async find(client, branch) {
    const query = new URLSearchParams({ state: 'opened', source_branch: branch });
    const listed = await client.json(z.array(mergeRequest), ['api', `${REQUESTS}?${query}`]);
    const found = listed.find((one) => one.source_project_id === one.target_project_id);
    return found && { number: found.iid, url: found.web_url, body: found.description ?? '' };
  },

  async open(client, { branch, base = 'main', title, body }) {
    const fields = { source_branch: branch, target_branch: base, title, description: body };
    return (await client.json(mergeRequest, sending('POST', REQUESTS), fields)).web_url;
  },

  async setBody(client, { number }, body) {
    await client.json(mergeRequest, sending('PUT', `${REQUESTS}/${number}`), { description: body });
  },

  async remarks(client, { number }) {
    const remarks: Remark[] = [];
    for (let page = 1, isFull = true; isFull; page++) {
      const found = await client.json(discussions, [
        'api',
        `${REQUESTS}/${number}/discussions?per_page=${PAGE}&page=${page}`,
      ]);
      remarks.push(...found.flatMap(remarkOn));
      isFull = found.length === PAGE;
    }
    const pipeline = (await client.json(mergeRequest, ['api', `${REQUESTS}/${number}`])).head_pipeline;
    const failed = pipeline
      ? await client.json(jobs, ['api', `projects/:id/pipelines/${pipeline.id}/jobs?scope=failed&per_page=${PAGE}`])
      : [];
    for (const { name, allow_failure: isOptional, failure_reason: text = '' } of failed)
      if (!isOptional) remarks.push({ kind: 'check', about: name, text });
    return remarks;
  },
};
