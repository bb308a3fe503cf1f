import { PAWL, race, target } from './rig.js';

export default function start() {
  const [node, pawl] = race(
    [
      [process.execPath, '-e', '0'],
      [process.execPath, PAWL, '--version'],
    ],
    41,
  );
  const figure = `${(pawl / node).toFixed(2)} times node -e 0 (${pawl.toFixed(0)} ms against ${node.toFixed(0)} ms)`;
  target('pawl --version', figure, pawl / node <= 1.3, '1.3');
}
