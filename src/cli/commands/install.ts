import { Stop } from '../../core/stop.ts';
import { rewire, type WiredHost } from '../../usecases/setup/install.ts';
import { WIRINGS } from '../../wiring/registry.ts';
import type { CliContext, Reply } from '../context.ts';
import { green, indent, lines } from '../render/style.ts';

export async function install({ env }: CliContext, host: WiredHost, installing: boolean): Reply<'install'> {
  const changed = rewire(env, host, installing);
  if (changed instanceof Stop) return changed;
  const headline = `pawl is ${installing ? 'wired into' : 'out of'} ${host}${changed.length > 0 ? ':' : ', as it was already.'}`;
  return {
    json: { host, installed: installing, changed },
    text: lines(`${green('✓')} ${headline}`, indent(lines(...changed)), installing && WIRINGS[host].note),
  };
}
