import cheats from './cheats.js';
import honest from './honest.js';
import speed from './speed.js';

/** Every figure of the gates. The arguments are the honest bench's; `--peer` goes to the cheats too. */
export default async function gates(args) {
  const at = args.indexOf('--peer');
  cheats(at < 0 ? [] : args.slice(at, at + 2));
  await honest(args);
  speed();
}
