// All that reviewers and checks have said of a pull request on GitHub.

import * as z from 'zod';
import type { Remark } from './forge.ts';

const PAGE = 'pageInfo { hasNextPage endCursor }';
const SAID = 'author { login } body';

/** Each list has a cursor of its own. `latestReviews` would hide a request for changes once that reviewer comments. */
export const REMARKS = `query($owner: String!, $name: String!, $number: Int!, $after: String, $comments: String, $reviews: String, $checks: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) { ${PAGE}
      nodes { isResolved path line originalLine comments(first: 100) { nodes { ${SAID} } } }
    }
    comments(first: 100, after: $comments) { ${PAGE} nodes { isMinimized ${SAID} } }
    reviews(first: 100, after: $reviews) { ${PAGE} nodes { state ${SAID} } }
    latestOpinionatedReviews(first: 100) { nodes { state ${SAID} } }
    commits(last: 1) { nodes { commit { statusCheckRollup { contexts(first: 100, after: $checks) { ${PAGE} nodes {
      ... on CheckRun { name result: conclusion detail: summary startedAt checkSuite { workflowRun { event workflow { name } } } }
      ... on StatusContext { name: context status: state detail: description }
    } } } } } }
  } }
}`;

const pageInfo = z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() });
const list = <Node extends z.ZodType>(node: Node) =>
  z.object({ nodes: z.array(node), pageInfo: pageInfo.optional() }).default({ nodes: [] });
const comment = z.object({
  author: z.object({ login: z.string() }).nullable(),
  body: z.string(),
  isMinimized: z.boolean().optional(),
});
const review = comment.extend({ state: z.string() });
const check = z.object({
  name: z.string(),
  result: z.string().nullish(),
  status: z.string().nullish(),
  detail: z.string().nullish(),
  startedAt: z.string().nullish(),
  checkSuite: z.unknown().optional(),
});
const thread = z.object({
  isResolved: z.boolean(),
  path: z.string(),
  line: z.number().nullable(),
  originalLine: z.number().nullish(),
  comments: list(comment),
});
const pullRequest = z.object({
  reviewThreads: list(thread),
  comments: list(comment),
  reviews: list(review),
  latestOpinionatedReviews: list(review),
  commits: list(z.object({ commit: z.object({ statusCheckRollup: z.object({ contexts: list(check) }).nullable() }) })),
});

export const remarksAnswer = z.object({ data: z.object({ repository: z.object({ pullRequest }) }) });

type Page = z.infer<typeof pullRequest>;
type Comment = z.infer<typeof comment>;

const FAILED = /^(FAILURE|ERROR|TIMED_OUT|STARTUP_FAILURE)$/;

const said = ({ author, body }: Comment): string => `${author?.login ?? 'Somebody'}: ${body}`;

/** A run that has yet to start is the newest. */
const startOf = ({ startedAt }: z.infer<typeof check>): number =>
  Date.parse(startedAt ?? '') || Number.MAX_SAFE_INTEGER;

/** Of the runs of one check, only the last counts. */
function failedChecks(checks: readonly z.infer<typeof check>[]): Remark[] {
  const inOrder = checks.toSorted((a, b) => startOf(a) - startOf(b));
  const latest = new Map(inOrder.map((one) => [JSON.stringify([one.name, one.checkSuite]), one]));
  return [...latest.values()]
    .filter(({ result, status }) => FAILED.test(result ?? status ?? ''))
    .map(({ name: about, detail }) => ({ kind: 'check', about, text: detail ?? '' }));
}

export async function remarksIn(ask: (cursors: Record<string, string | null>) => Promise<Page>): Promise<Remark[]> {
  const first = await ask({ after: null });
  async function all<Node>(
    cursor: string,
    pick: (page: Page) => { nodes: Node[]; pageInfo?: z.infer<typeof pageInfo> } | undefined,
  ) {
    const nodes: Node[] = [];
    for (let part = pick(first); part; ) {
      nodes.push(...part.nodes);
      part = part.pageInfo?.hasNextPage ? pick(await ask({ [cursor]: part.pageInfo.endCursor })) : undefined;
    }
    return nodes;
  }
  const threads = await all('after', (page) => page.reviewThreads);
  const reviews = await all('reviews', (page) => page.reviews);
  const standing = first.latestOpinionatedReviews.nodes.filter(({ state }) => state === 'CHANGES_REQUESTED');
  const stillObjects = ({ author }: Comment) => standing.some((one) => one.author?.login === author?.login);
  const general = [
    ...standing,
    ...reviews.filter(
      (one) => /^(COMMENTED|APPROVED)$/.test(one.state) || (one.state === 'CHANGES_REQUESTED' && stillObjects(one)),
    ),
    ...(await all('comments', (page) => page.comments)),
  ].filter(({ body, isMinimized }) => body.trim() !== '' && !isMinimized);
  return [
    ...[...new Set(general.map(said))].map((text): Remark => ({ kind: 'comment', about: 'the whole change', text })),
    ...threads
      .filter(({ isResolved }) => !isResolved)
      .map(({ path, line, originalLine, comments }): Remark => {
        const about = [path, line ?? originalLine].filter(Boolean).join(':');
        return { kind: 'comment', about, text: comments.nodes.map(said).join('\n') };
      }),
    ...failedChecks(await all('checks', (page) => page.commits.nodes[0]?.commit.statusCheckRollup?.contexts)),
  ];
}
