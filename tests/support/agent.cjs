// A scripted agent. It looks up what to do under "role task attempt", then "role task", then "role".
const fs = require('node:fs');
const path = require('node:path');

const dir = process.argv[2];
const { PAWL_ROLE: role, PAWL_TASK: task, PAWL_ATTEMPT: attempt, PAWL_GOAL: goal } = process.env;
const script = JSON.parse(fs.readFileSync(path.join(dir, 'script.json'), 'utf8'));
const key = [role, task, process.env.PAWL_LANE].filter(Boolean).join(' ');
const act = script[`${key} ${attempt}`] ?? script[key] ?? script[role] ?? {};
const note = (entry) => {
  try {
    fs.appendFileSync(path.join(dir, 'out/calls.jsonl'), `${JSON.stringify(entry)}\n`);
  } catch {
    // An agent that is configured without that folder can't write there.
  }
};

note({ role, task, goal, attempt: Number(attempt), cwd: process.cwd(), prompt: fs.readFileSync(0, 'utf8') });
for (const [file, text] of Object.entries(act.write ?? {})) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  if (text === null) fs.rmSync(file);
  else fs.writeFileSync(file, text);
}
if (act.sh)
  require('node:child_process').execSync(act.sh, {
    stdio: 'inherit',
    env: { ...process.env, OUT: path.join(dir, 'out') },
  });
if (act.print) console.log(act.print);
note({ role, task, ended: true });
process.exitCode = act.exit ?? 0;
