import { cargo } from './cargo.ts';
import { composer } from './composer.ts';
import type { Ecosystem } from './ecosystem.ts';
import { go } from './go.ts';
import { jvm } from './jvm.ts';
import { npm } from './npm.ts';
import { python } from './python.ts';
import { ruby } from './ruby.ts';

export const ECOSYSTEMS: readonly Ecosystem[] = [cargo, composer, go, jvm, npm, python, ruby];
