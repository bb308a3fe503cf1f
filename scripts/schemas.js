// Makes the published JSON Schemas from the zod schemas that parse the config and that type each command's output.
import * as z from 'zod';
import { configSchema } from '../src/core/plan/config.ts';
import { OUTPUTS } from '../src/outputs/registry.ts';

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
  const config = z.toJSONSchema(configSchema, { target: 'draft-7', io: 'input', unrepresentable: 'any', override });
  // Read as an input, an object allows more fields, which a later release may add.
  const outputs = Object.entries(OUTPUTS).map(([name, schema]) => [
    name,
    z.toJSONSchema(schema, { target: 'draft-7', io: 'input' }),
  ]);
  return [['config', config], ...outputs].map(([name, schema]) => [
    name,
    { $schema, title: `pawl ${name}`, ...schema },
  ]);
}
