import { expect, onTestFinished } from 'vitest';
import { codeFor, honest, monitor, task, testsFor, until, world } from './world.js';

export const HOSTILE = '<script>window.pwned=1</script><img src=x onerror=window.pwned=1>';
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

/** Starts `pawl ui`, as a person at a terminal unless told otherwise. */
export async function dashboard(w, { terminal = true, env, flags = [] } = {}) {
  const args = ['ui', '--no-open', ...flags];
  const server = terminal ? w.terminal(args, { env }) : w.pawlWith({ env }, ...args);
  await until(() => /token=[\w-]{32}/.test(server.seen.stdout));
  const [url, origin, token] = /(http:\/\/127\.0\.0\.1:\d+)\/\?token=([\w-]+)/.exec(server.seen.stdout);
  const api = (route, body, headers) =>
    fetch(`${origin}/api${route}`, {
      headers: { authorization: `Bearer ${token}`, ...headers },
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
  const stop = () => {
    server.child.stdin.write('\x03');
    return server;
  };
  return { url, origin, token, api, stop };
}

/** A goal with something of everything: lanes, artifacts, refusals, a question, a failing monitor, a lesson and drift. */
export async function busyWorld() {
  const shots = `- check: echo ${PIXEL} | base64 -d > shot.png; echo '${HOSTILE}' > page.png\n- artifacts: shot.png, page.png`;
  const story = [
    task('parse', shots),
    task('print', '- after: parse\n- lanes: north, south'),
    task('merge', '- after: parse').replace('Add merge', HOSTILE),
    task('ship', '- after: print, merge'),
    task('tidy'),
    monitor('staging', 'echo 502 Bad Gateway; false'),
  ];
  const stray = (id) => ({ write: { ...codeFor(id), 'notes.txt': '' } });
  const script = {
    ...honest('parse', 'print', 'merge', 'tidy'),
    'builder parse 1': stray('parse'),
    'builder print north': { write: codeFor('print') },
    'builder print south': stray('print'),
    'builder merge 1': {
      print: HOSTILE,
      write: { 'src/merge.js': 'export function merge(n) {\n  // eslint-disable-next-line\n  return n + 1;\n}\n' },
    },
    'builder merge 2': { write: { ...codeFor('merge'), '<img src=x onerror=window.pwned=1>': '', 'notes.txt': '' } },
    'tester tidy': { write: { ...testsFor('tidy'), 'PAWL_ASK.md': 'Question: should tidy keep blank lines?' } },
    reviewer: { print: '{"approve": true}' },
  };
  const w = world({ story: story.join(''), script, intake: 'budget: { attempts: 2, usd: 5 }\nwaves: flow' });
  const paid = { host: 'claude', run: `${w.agent.run}; echo '{"type":"result","total_cost_usd":0.21}' #` };
  w.configure({ agents: { default: paid, north: paid, south: paid, reviewer: { ...w.agent, family: 'local' } } });
  w.write({ 'TODO.md': '- [x] Add `triple` to src/old.js\n- [ ] Add `double`\n- [ ] Make it better\n' });
  await w.approveAndRun('--jobs', '2');
  return w;
}

/** The dashboard shows a real host's output as a call that names `file`, a message and a cost, with none of its JSON. */
export async function expectTranscript(w, attempt, file) {
  const { api } = await dashboard(w, { terminal: false });
  const { transcript } = await (await api(`/goals/g/log?attempt=${attempt}`)).json();
  const textOf = (wanted) => transcript.flatMap(({ kind, text }) => (kind === wanted ? text : [])).join('\n');
  expect(['tool', 'message', 'cost', 'output'].map(textOf)).toEqual([
    expect.stringContaining(file),
    expect.stringMatching(/\w/),
    expect.stringMatching(/[1-9][\d,]* tokens in/),
    expect.not.stringContaining('{"type"'),
  ]);
}

/** Opens a link in a browser, or in a context of one. `errors` gathers what the page throws, or is refused by its policy. */
export async function openPage(browser, url) {
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  const errors = [];
  page
    .on('pageerror', (error) => errors.push(error.message))
    .on('console', (line) => /Content Security/.test(line.text()) && errors.push(line.text()));
  await page.goto(url);
  return {
    page,
    errors,
    sees: (text) => page.getByText(text).first().waitFor(),
    press: (name) => page.getByRole('button', { name }).first().click(),
    go: (place) => page.evaluate(`location.hash = '#/${place}'`),
  };
}
