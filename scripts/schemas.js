// Makes the published JSON Schemas: the config's from its parser, and each output's from its type.
import { join } from 'node:path';
import TJS from 'typescript-json-schema';
import * as z from 'zod';
import { configSchema } from '../src/core/plan/config.ts';

const ROOT = join(import.meta.dirname, '..');
const $schema = 'http://json-schema.org/draft-07/schema#';

/** The parser forgives more than its last step shows. Its parts say what in `accepts`. */
function override({ jsonSchema: made }) {
  const { accepts, ...rest } = made;
  if (made.properties) made.additionalProperties = rest.additionalProperties = false;
  if (!accepts) return;
  for (const key of Object.keys(made)) delete made[key];
  const { default: _, ...own } = rest;
  Object.assign(
    made,
    Object.keys(own).length === 0 ? accepts : { anyOf: [own, accepts === 'one' ? own.items : accepts] },
  );
}

export function schemas() {
  const program = TJS.programFromConfig(join(ROOT, 'tsconfig.json'), [join(ROOT, 'src/cli/outputs.ts')]);
  const settings = { required: true, ref: false, ignoreErrors: true, strictNullChecks: true };
  const { properties } = TJS.generateSchema(program, 'Outputs', settings, [join(ROOT, 'src/cli/outputs.ts')]);
  const config = z.toJSONSchema(configSchema, { target: 'draft-7', io: 'input', unrepresentable: 'any', override });
  return Object.entries({ config, ...properties }).map(([name, schema]) => [
    name,
    { $schema, title: `pawl ${name}`, ...schema },
  ]);
}
