import * as z from 'zod';
import type { Forge, PullRequest, Remark } from './forge.ts';

const pullRequests = z.array(
  z.object({
    number: z.number(),
    url: z.string(),
    body: z.string().default(''),
    isCrossRepository: z.boolean().optional(),
  }),
);

const issue = z.object({ title: z.string(), body: z.string().nullish() });

const REMARKS = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { isResolved path line comments(first: 50) { nodes { author { login } body } } }
    }
    latestReviews(first: 50) { nodes { state author { login } body } }
    commits(last: 1) { nodes { commit { statusCheckRollup { contexts(first: 100) { nodes {
      ... on CheckRun { name result: conclusion detail: summary }
      ... on StatusContext { name: context status: state detail: description }
    } } } } } }
  } }
}`;

const nodes = <Node extends z.ZodType>(node: Node) => z.object({ nodes: z.array(node) });
const comment = z.object({ author: z.object({ login: z.string() }).nullable(), body: z.string() });
const check = z.object({
  name: z.string(),
  result: z.string().nullish(),
  status: z.string().nullish(),
  detail: z.string().nullish(),
});
const thread = z.object({
  isResolved: z.boolean(),
  path: z.string(),
  line: z.number().nullable(),
  comments: nodes(comment),
});
const pullRequest = z.object({
  reviewThreads: nodes(thread).extend({
    pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
  }),
  latestReviews: nodes(comment.extend({ state: z.string() })),
  commits: nodes(
    z.object({ commit: z.object({ statusCheckRollup: z.object({ contexts: nodes(check) }).nullable() }) }),
  ),
});
const answer = z.object({ data: z.object({ repository: z.object({ pullRequest }) }) });

const FAILED = /^(FAILURE|ERROR|TIMED_OUT|STARTUP_FAILURE)$/;

const said = ({ author, body }: z.infer<typeof comment>): string => `${author?.login ?? 'Somebody'}: ${body}`;

/** `gh api` takes its host from a flag, and not from the repository. */
function placeOf({ url }: PullRequest) {
  const { hostname, pathname } = new URL(url);
  const [, owner, name] = pathname.split('/');
  return { api: ['api', '--hostname', hostname], owner, name };
}

export const github: Forge = {
  program: 'gh',

  async issue(client, number) {
    const { title, body } = await client.json(issue, ['issue', 'view', `${number}`, '--json', 'title,body']);
    return { number, title, body: body ?? '' };
  },

  async find(client, branch) {
    const list = ['pr', 'list', '--head', branch, '--state', 'open', '--json', 'number,url,body,isCrossRepository'];
    const found = await client.json(pullRequests, list);
    // Anybody's fork may have a branch of the same name.
    return found.find(({ isCrossRepository }) => !isCrossRepository);
  },

  async open(client, { branch, base, title, body }) {
    const create = ['pr', 'create', '--head', branch, ...(base ? ['--base', base] : []), '--title', title];
    return (await client.text([...create, '--body-file', '-'], body)).trim().split('\n').at(-1) ?? '';
  },

  // `gh pr edit` fails in the versions that Debian and Ubuntu ship, which ask for a field that GitHub has retired.
  async setBody(client, request, body) {
    const { api, owner, name } = placeOf(request);
    const path = `repos/${owner}/${name}/pulls/${request.number}`;
    await client.text([...api, '--method', 'PATCH', path, '--input', '-'], JSON.stringify({ body }));
  },

  async remarks(client, request) {
    const { api, owner, name } = placeOf(request);
    const page = async (after: string | null) => {
      const input = { query: REMARKS, variables: { owner, name, number: request.number, after } };
      return (await client.json(answer, [...api, 'graphql', '--input', '-'], input)).data.repository.pullRequest;
    };
    const { reviewThreads, latestReviews, commits } = await page(null);
    const threads = [...reviewThreads.nodes];
    for (let { pageInfo } = reviewThreads; pageInfo.hasNextPage; ) {
      const more = (await page(pageInfo.endCursor)).reviewThreads;
      threads.push(...more.nodes);
      pageInfo = more.pageInfo;
    }
    const checks = commits.nodes[0]?.commit.statusCheckRollup?.contexts.nodes ?? [];
    return [
      ...latestReviews.nodes
        .filter(({ state, body }) => state === 'CHANGES_REQUESTED' && body.trim() !== '')
        .map((review): Remark => ({ kind: 'comment', about: 'the whole change', text: said(review) })),
      ...threads
        .filter(({ isResolved }) => !isResolved)
        .map(
          ({ path, line, comments }): Remark => ({
            kind: 'comment',
            about: line ? `${path}:${line}` : path,
            text: comments.nodes.map(said).join('\n'),
          }),
        ),
      ...checks
        .filter(({ result, status }) => FAILED.test(result ?? status ?? ''))
        .map(({ name: about, detail }): Remark => ({ kind: 'check', about, text: detail ?? '' })),
    ];
  },
};
