import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { ROOT } from './tools.js';

const NAMES = readdirSync(join(ROOT, 'schemas')).map((file) => file.replace('.json', ''));
const ajv = new Ajv({ strict: false, validateFormats: false });

/** A published schema allows more fields, for later releases. Today's output must have none that it leaves out. */
const closed = (_key, value) =>
  value?.type === 'object' && value.properties ? { additionalProperties: false, ...value } : value;

/** What is wrong with a value under a published schema, or nothing. */
export function faultsUnder(name, value) {
  if (!ajv.getSchema(name))
    ajv.addSchema(JSON.parse(readFileSync(join(ROOT, `schemas/${name}.json`), 'utf8'), closed), name);
  return ajv.validate(name, value) ? undefined : ajv.errorsText();
}

/** Every `--json` that any test sees is held to its command's schema. */
export function expectPublished(args, json) {
  const [first, second] = args.filter((word, at) => !word.startsWith('-') && args[at - 1] !== '-C');
  const name = json.error ? 'error' : [`${first}-${second}`, first].find((one) => NAMES.includes(one));
  const faults = faultsUnder(name, json);
  if (faults) throw new Error(`The output of ${args.join(' ')} breaks schemas/${name}.json: ${faults}`);
}
