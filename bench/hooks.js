// The hooks that run before every prompt and edit, while the chat holds a task and so has the most to check.
import { join } from 'node:path';
import { approve, PAWL, pawl, race, repository, scratch, target } from './rig.js';

export default function hooks() {
  const story = '## a: A\n- kind: chore\n- files: src/**\n';
  const cwd = repository(scratch(), {
    '.pawl/config.yaml': 'test: "true"',
    '.pawl/goals/g/intake.md': '# Goal',
    '.pawl/goals/g/stories/s.md': story,
  });
  approve(cwd, 'g');
  const { worktree } = pawl(cwd, ['claim', 'a']).json;
  const payloads = {
    'the prompt hook, on a request': {
      hook_event_name: 'UserPromptSubmit',
      prompt: 'can you add a CSV export to the report command?',
    },
    'the prompt hook, on a question': {
      hook_event_name: 'UserPromptSubmit',
      prompt: 'how does the report command work?',
    },
    'the tool hook': {
      hook_event_name: 'PreToolUse',
      tool_name: 'Edit',
      tool_input: { file_path: join(worktree, 'other.js') },
    },
  };
  const inputs = Object.values(payloads).map((payload) =>
    JSON.stringify({ cwd, session_id: payload.hook_event_name, ...payload }),
  );
  const [node, ...times] = race(
    [[process.execPath, '-e', '0'], ...inputs.map(() => [process.execPath, PAWL, 'hook', 'claude'])],
    101,
    cwd,
    ['', ...inputs],
  );
  pawl(cwd, ['claim', 'a', '--release']);
  for (const [at, name] of Object.keys(payloads).entries())
    target(name, `${(times[at] / node).toFixed(2)} times node -e 0`, times[at] <= 1.25 * node, '1.25');
}
