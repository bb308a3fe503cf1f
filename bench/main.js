const BENCHES = {
  start: () => import('./start.js'),
  overhead: () => import('./overhead.js'),
  processes: () => import('./processes.js'),
  long: () => import('./long.js'),
  gates: () => import('./gates.js'),
  cheats: () => import('./cheats.js'),
  honest: () => import('./honest.js'),
  speed: () => import('./speed.js'),
  drops: () => import('./drops.js'),
  drift: () => import('./drift.js'),
  specs: () => import('./specs.js'),
  imports: () => import('./imports.js'),
  scan: () => import('./scan.js'),
  next: () => import('./next.js'),
  hooks: () => import('./hooks.js'),
  trigger: () => import('./trigger.js'),
  instruments: () => import('./instruments.js'),
  flow: () => import('./flow.js'),
  scale: () => import('./scale.js'),
  fleet: () => import('./fleet.js'),
  kills: () => import('./kills.js'),
  warm: () => import('./warm.js'),
  sandbox: () => import('./sandbox.js'),
  ui: () => import('./ui.js'),
  stories: () => import('./stories.js'),
  exams: () => import('./exams.js'),
  measuring: () => import('./measuring.js'),
  requests: () => import('./requests.js'),
  reviews: () => import('./reviews.js'),
  mutants: () => import('./mutants.js'),
  projects: () => import('./projects.js'),
  replay: () => import('./replay.js'),
};

const [name, ...args] = process.argv.slice(2);
if (name && !BENCHES[name]) {
  console.error(`There is no bench "${name}". Choose from: ${Object.keys(BENCHES).join(', ')}.`);
  process.exit(2);
}
for (const chosen of name
  ? [name]
  : ['start', 'overhead', 'processes', 'speed', 'sandbox', 'next', 'hooks', 'trigger', 'scan', 'flow', 'scale'])
  await (await BENCHES[chosen]()).default(args);
