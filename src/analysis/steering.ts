import { isLock, isManifest } from '../manifests/changes.ts';
import { isCiConfig, isRunnerConfig, isSetupCode } from '../paths/roles.ts';
/** A change to one of these would alter what is run, or how, and not what the product does. */
export const steersTheTests = (path: string): boolean =>
  isRunnerConfig(path) || isSetupCode(path) || isManifest(path) || isLock(path) || isCiConfig(path);
