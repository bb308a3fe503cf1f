import * as z from 'zod';
import type { Fork } from '../git/remote.ts';
import type { Forge, PullRequest } from './forge.ts';
import { REMARKS, remarksAnswer, remarksIn } from './github-remarks.ts';

const pullRequests = z.array(
  z.object({
    number: z.number(),
    url: z.string(),
    body: z.string().default(''),
    state: z.string().default('OPEN'),
    isCrossRepository: z.boolean().optional(),
    headRepositoryOwner: z.object({ login: z.string() }).nullish(),
  }),
);

const issue = z.object({ title: z.string(), body: z.string().nullish() });

const STATES: Record<string, PullRequest['state']> = { MERGED: 'merged', CLOSED: 'closed' };

const ownerOf = ({ own }: Fork): string => own.split('/')[0] ?? '';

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

  async find(client, { branch, fork }) {
    const fields = 'number,url,body,state,isCrossRepository,headRepositoryOwner';
    const found = await client.json(pullRequests, ['pr', 'list', '--head', branch, '--state', 'all', '--json', fields]);
    // Anybody's fork may have a branch of the same name.
    return found
      .filter(({ isCrossRepository, headRepositoryOwner }) =>
        fork ? headRepositoryOwner?.login.toLowerCase() === ownerOf(fork).toLowerCase() : !isCrossRepository,
      )
      .map(({ number, url, body, state }) => ({ number, url, body, state: STATES[state] ?? 'open' }));
  },

  async open(client, { branch, fork, base, title, body }) {
    const head = fork ? `${ownerOf(fork)}:${branch}` : branch;
    const create = ['pr', 'create', '--head', head, ...(base ? ['--base', base] : []), '--title', title];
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
    return remarksIn(async (cursors) => {
      const input = { query: REMARKS, variables: { owner, name, number: request.number, ...cursors } };
      return (await client.json(remarksAnswer, [...api, 'graphql', '--input', '-'], input)).data.repository.pullRequest;
    });
  },
};
