// kill -9 at random moments of parallel runs. tests/session/faults.e2e.test.js does a few of the same.
import { killedRuns } from '../tests/support/kills.js';
import { approve, CLEARED, PAWL, repository, scratch, seeded, target } from './rig.js';

export default async function kills([wanted = '200']) {
  const random = seeded(1);
  let [killed, goals] = [0, 0];
  const faults = [];
  while (killed < Number(wanted)) {
    const made = (files) => {
      const root = repository(scratch(), files);
      approve(root, 'g');
      return root;
    };
    const ran = await killedRuns({
      made,
      pawl: PAWL,
      env: { ...CLEARED, XDG_CACHE_HOME: scratch() },
      random,
      most: Number(wanted) - killed,
    });
    killed += ran.killed;
    goals++;
    faults.push(...ran.faults);
  }
  for (const fault of faults) console.log(`        ${fault}`);
  target(`kill -9 at ${killed} moments of ${goals} goals`, `${faults.length} faults`, faults.length === 0, 'none');
}
