// Lists the keys of intertie.toml from their schemas, for the file that `init` writes, for reloads and for the manual.

import { BACKENDS } from '@intertie/execution';
import * as z from 'zod';
import { configSchema } from './schema.ts';

export interface ConfigKey {
  /** Within its section, such as "lease". */
  name: string;
  /** What values it takes, such as "true or false". */
  form: string;
  /** The value that it has if it is not set, as it would be written. */
  default?: unknown;
  /** Stands in for a default that is no fixed value, such as "all of the machine's". */
  defaultText?: string;
  example?: unknown;
  /** Whether `intertie reload` applies it. If not, it needs a restart. */
  reloadable: boolean;
  description: string;
}

export interface ConfigSection {
  /** Its heading, such as "guests.each" or "tags.NAME". It is empty for the keys at the top of the file. */
  name: string;
  description?: string;
  /** What an example puts in the place of NAME. */
  exampleName?: string;
  /** The kind of back end that reads it, if only one does. */
  backend?: string;
  keys: ConfigKey[];
}

/** The JSON Schema of a key or a section, with what its `.meta()` added. */
interface Described extends Partial<Omit<ConfigKey, 'name'>>, Pick<ConfigSection, 'exampleName'> {
  type?: string;
  enum?: string[];
  minimum?: number;
  maximum?: number;
  items?: Described;
  properties?: Record<string, Described>;
  additionalProperties?: Described | false;
}

/** Every section and its keys, in the order of the schema. */
export function describeConfig(): ConfigSection[] {
  return sectionsIn(z.toJSONSchema(configSchema, { io: 'input' }) as Described, [], false);
}

function sectionsIn(schema: Described, path: string[], isParentReloadable: boolean): ConfigSection[] {
  const { description, exampleName, reloadable = isParentReloadable } = schema;
  const backend = BACKENDS.find(({ sections }) => (path[0] ?? '') in sections)?.kind;
  const keys: ConfigKey[] = [];
  const subsections: ConfigSection[] = [];
  for (const [name, child] of Object.entries(schema.properties ?? {})) {
    const named = child.additionalProperties;
    if (child.properties) subsections.push(...sectionsIn(child, [...path, name], reloadable));
    else if (named && 'properties' in named)
      subsections.push(...sectionsIn({ ...child, ...named }, [...path, name, 'NAME'], reloadable));
    else keys.push(keyOf(name, child, reloadable));
  }
  return [{ name: path.join('.'), description, exampleName, backend, keys }, ...subsections];
}

function keyOf(name: string, schema: Described, isSectionReloadable: boolean): ConfigKey {
  const { description = '', defaultText, example, reloadable = isSectionReloadable } = schema;
  const fixed = defaultText === undefined ? schema.default : undefined;
  return { name, form: formOf(schema), default: fixed, defaultText, example, reloadable, description };
}

function formOf(schema: Described): string {
  if (schema.form) return schema.form;
  if (schema.enum) return schema.enum.map((value) => `"${value}"`).join(' or ');
  if (schema.items) return `a list, in which each is ${formOf(schema.items)}`;
  if (schema.additionalProperties)
    return `a table of names, each with ${formOf(schema.additionalProperties)}`;
  if (schema.type === 'boolean') return 'true or false';
  if (schema.type === 'string') return 'text';
  return `a ${schema.type === 'integer' ? 'whole ' : ''}number from ${schema.minimum} to ${schema.maximum}`;
}
