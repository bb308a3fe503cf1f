import { Stop } from '../../core/stop.ts';
import { rewire, type WiredHost } from '../../engine/install.ts';
import { WIRINGS } from '../../wiring/registry.ts';
import type { Door, Reply } from '../door.ts';
import { green, indent, lines } from '../render/style.ts';

export async function install({ env }: Door, host: WiredHost, installing: boolean): Reply<'install'> {
  const changed = rewire(env, host, installing);
  if (changed instanceof Stop) return changed;
  const headline = `pawl is ${installing ? 'wired into' : 'out of'} ${host}${changed.length > 0 ? ':' : ', as it was already.'}`;
  return {
    json: { host, installed: installing, changed },
    text: lines(`${green('✓')} ${headline}`, indent(lines(...changed)), installing && WIRINGS[host].note),
  };
}
