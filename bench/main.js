const BENCHES = {
  start: () => import('./start.js'),
  overhead: () => import('./overhead.js'),
  replay: () => import('./replay.js'),
};

const [name, ...args] = process.argv.slice(2);
if (name && !BENCHES[name]) {
  console.error(`There is no bench "${name}". Choose from: ${Object.keys(BENCHES).join(', ')}.`);
  process.exit(2);
}
for (const chosen of name ? [name] : ['start', 'overhead']) await (await BENCHES[chosen]()).default(args);
