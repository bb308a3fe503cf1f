// Stand-ins for GitHub's and GitLab's servers, on loopback. The clients that talk to them are the real gh and glab.
import { once } from 'node:events';
import { mkdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { GH, GLAB } from './tools.js';

async function serve(answer) {
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const reply = answer(request.method, new URL(request.url, 'http://localhost'), body && JSON.parse(body));
    response.writeHead(reply ? 200 : 404, { 'content-type': 'application/json' });
    response.end(JSON.stringify(reply ?? { message: `No such route: ${request.url} ${body}` }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

function install(w, program, name, env) {
  mkdirSync(join(w.dir, 'clients'), { recursive: true });
  symlinkSync(program, join(w.dir, 'clients', name));
  Object.assign(w.env, env, { PATH: `${w.dir}/clients:${w.env.PATH}` });
}

/** The remote has a forge's address, and git is sent to the folder that stands for it. */
export function giveOriginAnAddress(w, address) {
  w.git('config', '--add', `url.${w.git('remote', 'get-url', 'origin')}.insteadOf`, address);
  w.git('remote', 'set-url', 'origin', address);
}

const author = { login: 'reviewer', username: 'reviewer' };

/** gh speaks plain HTTP to the host github.localhost, and is sent here for it as to a proxy. */
export async function github(w) {
  const forge = { requests: [], threads: [], checks: [], comments: [], reviews: [] };
  const url = (number) => `http://github.localhost/team/shop/pull/${number}`;
  const repository = {
    id: 'R',
    name: 'shop',
    owner: { login: 'team' },
    viewerPermission: 'WRITE',
    defaultBranchRef: { name: 'main' },
  };
  const thread = ({ body, isResolved = false }) => ({
    isResolved,
    path: 'src/a.js',
    line: null,
    originalLine: 7,
    comments: { nodes: [{ author, body }] },
  });
  const address = await serve((method, { pathname }, { query, variables, ...fields }) => {
    const [, number] = /\/pulls\/(\d+)$/.exec(pathname) ?? [];
    if (method === 'PATCH' && number) return Object.assign(forge.requests[number - 1], fields);
    if (/createPullRequest/.test(query)) {
      const made = {
        ...variables.input,
        number: forge.requests.length + 1,
        url: url(forge.requests.length + 1),
        state: 'OPEN',
        isCrossRepository: variables.input.headRefName.includes(':'),
        headRepositoryOwner: { login: /^(.+):/.exec(variables.input.headRefName)?.[1] ?? 'team' },
      };
      forge.requests.push(made);
      return { data: { createPullRequest: { pullRequest: { id: 'P', url: made.url } } } };
    }
    if (/issueOrPullRequest/.test(query)) {
      const issue = forge.issues?.[variables.number];
      return issue && { data: { repository: { hasIssuesEnabled: true, issue: { __typename: 'Issue', ...issue } } } };
    }
    if (/reviewThreads/.test(query)) {
      // Each list comes one item at a time.
      const page = (all, cursor) => {
        const at = Number(cursor ?? 0);
        return { pageInfo: { hasNextPage: at + 1 < all.length, endCursor: `${at + 1}` }, nodes: all.slice(at, at + 1) };
      };
      const pullRequest = {
        reviewThreads: page(forge.threads.map(thread), variables.after),
        comments: page(forge.comments, variables.comments),
        reviews: page(forge.reviews, variables.reviews),
        latestOpinionatedReviews: { nodes: forge.reviews.filter(({ state }) => state !== 'COMMENTED').slice(-1) },
        commits: { nodes: [{ commit: { statusCheckRollup: { contexts: page(forge.checks, variables.checks) } } }] },
      };
      return {
        data: {
          repository: {
            pullRequest,
          },
        },
      };
    }
    if (/pullRequests\(/.test(query))
      return {
        data: {
          repository: {
            ...repository,
            pullRequests: { totalCount: forge.requests.length, nodes: forge.requests, pageInfo: {} },
          },
        },
      };
    return /repository\(/.test(query) ? { data: { repository, repo_000: repository, viewer: author } } : undefined;
  });
  w.git('remote', 'add', 'upstream', 'http://github.localhost/team/shop.git');
  install(w, GH, 'gh', {
    GH_HOST: 'github.localhost',
    GH_TOKEN: 'dummy',
    GH_TELEMETRY: 'false',
    HTTP_PROXY: `http://${address}`,
  });
  return forge;
}

export async function gitlab(w) {
  const forge = { requests: [], threads: [], checks: [] };
  const address = await serve((method, { pathname }, fields) => {
    const [, number, part] = /merge_requests(?:\/(\d+))?(\/discussions)?$/.exec(pathname) ?? [];
    if (/pipelines\/7\/jobs$/.test(pathname)) return forge.checks;
    if (pathname.includes('/issues/')) return forge.issues?.[pathname.split('/').at(-1)];
    if (part)
      return forge.threads.map(({ body, isResolved = false }) => ({
        notes: [{ body, author, resolvable: true, resolved: isResolved }],
      }));
    if (number) return Object.assign(forge.requests[number - 1], fields);
    const project = pathname.includes('me%2Fshop') ? 2 : 1;
    if (/%2Fshop$/.test(pathname)) return { id: project, path_with_namespace: 'team/shop' };
    if (method === 'GET') return project === 1 ? forge.requests : [];
    const iid = forge.requests.length + 1;
    forge.requests.push({
      ...fields,
      iid,
      web_url: `http://localhost/team/shop/-/merge_requests/${iid}`,
      source_project_id: project,
      target_project_id: fields.target_project_id ?? project,
      head_pipeline: { id: 7 },
    });
    return forge.requests.at(-1);
  });
  giveOriginAnAddress(w, 'http://gitlab.localhost/team/shop.git');
  w.git('remote', 'add', 'upstream', 'http://gitlab.localhost/team/shop');
  w.write({
    '../home/.config/glab-cli/config.yml': `telemetry: false\ncheck_update: false\nhost: gitlab.localhost\nhosts:\n  gitlab.localhost:\n    token: dummy\n    api_protocol: http\n    api_host: ${address}\n`,
  });
  w.sh('chmod 600 ../home/.config/glab-cli/config.yml');
  install(w, GLAB, 'glab', {});
  return forge;
}
