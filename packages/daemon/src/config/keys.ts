// Lists the keys of intertie.toml from their schemas, for the file that `init` writes, for reloads and for the manual.

import { BACKENDS } from '@intertie/execution';
import * as z from 'zod';
import { configSchema } from './schema.ts';

export interface ConfigKey {
  /** The name leaves out the section, as in "lease". */
  name: string;
  /** This text says what values the key takes, such as "true or false". */
  form: string;
  /** The default is given as it would be written in the file. */
  default?: unknown;
  /** This text describes a default that is not a fixed value, such as "all of the machine's". */
  defaultText?: string;
  example?: unknown;
  /** If true, `intertie reload` applies a change to the key. Otherwise the change needs a restart. */
  reloadable: boolean;
  description: string;
}

export interface ConfigSection {
  /** The name is the section's heading, such as "guests.each" or "tags.NAME". It is empty for top-level keys. */
  name: string;
  description?: string;
  /** An example uses this word in place of NAME. */
  exampleName?: string;
  /** If only one kind of back end reads the section, this names that kind. */
  backend?: string;
  keys: ConfigKey[];
}

/** The JSON Schema of a key or a section, with what its `.meta()` added. */
interface AnnotatedSchema extends Partial<Omit<ConfigKey, 'name'>>, Pick<ConfigSection, 'exampleName'> {
  type?: string;
  enum?: string[];
  minimum?: number;
  maximum?: number;
  items?: AnnotatedSchema;
  properties?: Record<string, AnnotatedSchema>;
  additionalProperties?: AnnotatedSchema | false;
}

/** Every section and its keys, in the order of the schema. */
export function describeConfig(): ConfigSection[] {
  return sectionsIn(z.toJSONSchema(configSchema, { io: 'input' }) as AnnotatedSchema, [], false);
}

function sectionsIn(schema: AnnotatedSchema, path: string[], isParentReloadable: boolean): ConfigSection[] {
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

function keyOf(name: string, schema: AnnotatedSchema, isSectionReloadable: boolean): ConfigKey {
  const { description = '', defaultText, example, reloadable = isSectionReloadable } = schema;
  const fixed = defaultText === undefined ? schema.default : undefined;
  return { name, form: formOf(schema), default: fixed, defaultText, example, reloadable, description };
}

function formOf(schema: AnnotatedSchema): string {
  if (schema.form) return schema.form;
  if (schema.enum) return schema.enum.map((value) => `"${value}"`).join(' or ');
  if (schema.items) return `a list, in which each is ${formOf(schema.items)}`;
  if (schema.additionalProperties)
    return `a table of names, each with ${formOf(schema.additionalProperties)}`;
  if (schema.type === 'boolean') return 'true or false';
  if (schema.type === 'string') return 'text';
  return `a ${schema.type === 'integer' ? 'whole ' : ''}number from ${schema.minimum} to ${schema.maximum}`;
}
