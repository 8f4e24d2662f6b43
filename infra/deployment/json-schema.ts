import { toJsonSchema } from '@valibot/to-json-schema';
import * as v from 'valibot';
import { ClusterIdSchema } from '../../functions/registry/fields.ts';
import { ClusterSchema, registryEntries } from '../../functions/registry/schema.ts';

export const SCHEMA_FILE = 'clusters.schema.json';

/** For editors. Checks that JSON Schema cannot express are left out of it, and `deploy` makes them. */
export function registryJsonSchema(): string {
  const whole = v.strictObject({ ...registryEntries, clusters: v.record(ClusterIdSchema, ClusterSchema) });
  const schema = toJsonSchema(whole, { typeMode: 'input', errorMode: 'ignore' });
  return `${JSON.stringify({ ...schema, allowComments: true, allowTrailingCommas: true }, null, 2)}\n`;
}
