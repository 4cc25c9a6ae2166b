// A tag is a name with an optional version, as in "samtools" and "samtools/1.19".
import * as z from 'zod';
import { name } from './messages/fields.ts';

/** A gateway of the first release refuses a whole message for one "/" in a tag, so this stands for it on the wire. */
const SLASH_ON_WIRE = '+v+';
const VERSIONED_ON_WIRE = /^(.+?)\+v\+([A-Za-z0-9].*)$/;
const VERSIONED = /^[A-Za-z0-9][\w.+-]*\/[A-Za-z0-9][\w.+-]*$/;

function toWire(text: string): string {
  return VERSIONED.test(text) ? text.replace('/', SLASH_ON_WIRE) : text;
}

export const tagSchema = z
  .string()
  .refine(
    (text) => name.safeParse(toWire(text)).success,
    'must be NAME or NAME/VERSION, of about 60 letters, digits and "_.+-" at most, each part starting with a letter or digit',
  );

export const wireTag = z.codec(name, tagSchema, {
  decode: (text) => text.replace(VERSIONED_ON_WIRE, '$1/$2'),
  encode: toWire,
});

export function splitTag(tag: string): { name: string; version?: string } {
  const [name = tag, version] = tag.split('/');
  return { name, version };
}
