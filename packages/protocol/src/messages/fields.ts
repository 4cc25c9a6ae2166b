// Two-way conversions between protobuf's values and the plain, bounded ones that gateways work with.
import { type DescEnum, type DescMessage, type Message, ScalarType } from '@bufbuild/protobuf';
import * as z from 'zod';
import { LIMITS } from '../limits.ts';
import { pathProblem, utf8Length } from '../paths.ts';

export function count(max: number, min = 0): z.ZodNumber {
  return z.int().min(min).max(max);
}

export function uint64(max = Number.MAX_SAFE_INTEGER, min = 0): z.ZodCodec<z.ZodBigInt, z.ZodNumber> {
  return z.codec(z.bigint(), count(max, min), { decode: Number, encode: BigInt });
}

/** Adapts validators of plain, optional values to `message`, whose 64-bit fields protobuf gives as bigints. */
export function onWire<Shape extends Record<string, z.ZodOptional>>(
  message: DescMessage,
  shape: Shape,
): Shape {
  const fields = Object.entries(shape).map(([key, field]) => [
    key,
    message.field[key]?.scalar === ScalarType.UINT64
      ? z.codec(z.bigint(), field.unwrap() as z.ZodNumber, { decode: Number, encode: BigInt }).optional()
      : message.field[key]?.fieldKind === 'list'
        ? optionalList(field.unwrap() as z.ZodArray<z.ZodType>)
        : field,
  ]);
  return Object.fromEntries(fields);
}

/** A validator for each field of a generated message. With `satisfies`, a field that either side lacks does not compile. */
export type ValidatorsOf<Generated> = Record<Exclude<keyof Generated, keyof Message>, z.ZodType>;

/** Protobuf cannot tell an empty list from an absent one, so an optional list is absent whenever it is empty. */
export function optionalList<Item extends z.ZodType>(
  list: z.ZodArray<Item>,
): z.ZodOptional<z.ZodType<z.output<Item>[] | undefined>> {
  return z
    .codec(z.custom<z.input<Item>[] | undefined>(), list.optional(), {
      decode: (items) => (items?.length ? items : undefined),
      encode: (items) => items,
    })
    .optional();
}

export const bytes = z.custom<Uint8Array>((value) => value instanceof Uint8Array);

const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'));

/** A 256-bit value: 32 bytes on the wire, and a hex string everywhere else. */
export const hex256 = z.codec(bytes, z.string().regex(/^[0-9a-f]{64}$/), {
  decode: (raw) => Array.from(raw.subarray(0, 33), (byte) => HEX[byte]).join(''),
  encode: (hex) => Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16)),
});

type KebabCase<Name> = Name extends `${infer Head}_${infer Tail}`
  ? `${Lowercase<Head>}-${KebabCase<Tail>}`
  : Lowercase<Name & string>;

/** A generated enum as kebab-case names, such as "time-limit". A value from a newer schema reads as "unspecified". */
export function enumByName<Enum, Name extends string = KebabCase<keyof Enum>>(
  schema: DescEnum,
): z.ZodType<Name, number> {
  const nameOf = new Map(
    schema.values.map((value) => [value.number, value.localName.toLowerCase().replaceAll('_', '-') as Name]),
  );
  const numberOf = new Map([...nameOf].map(([number, name]) => [name, number]));
  return z.codec(z.number(), z.literal([...nameOf.values()]), {
    decode: (number) => nameOf.get(number) ?? ('unspecified' as Name),
    encode: (name) => numberOf.get(name) ?? 0,
  });
}

/** Converts a protobuf `oneof` to a union with a `kind`, and back. */
export function oneof<Union extends z.ZodType<{ kind: string }, { kind: string }>>(
  union: Union,
): z.ZodType<z.output<Union>, { case?: string; value?: object }> {
  return z.codec(z.custom<{ case?: string; value?: object }>(), union, {
    decode: (field) => ({ ...field.value, kind: field.case }) as z.input<Union>,
    encode: ({ kind, ...value }) => ({ case: kind, value }),
  });
}

/** A list of texts that a program can be started with. */
export function words(word: z.ZodString, maxWords: number, maxBytes: number): z.ZodArray<z.ZodString> {
  return z
    .array(word.refine((text) => !text.includes('\0'), 'must not hold a zero byte'))
    .max(maxWords)
    .refine((all) => utf8Length(all.join(' ')) <= maxBytes, `must be at most ${maxBytes} bytes in all`);
}

export const durationMs = uint64(LIMITS.durationMs);
export const detail = z.string().max(LIMITS.detailChars);
export const addresses = z.array(z.string().min(1).max(300)).max(LIMITS.addresses);

/** A site's name, a user's, a tag or a platform. */
const NAME_PATTERN = /^[A-Za-z0-9][\w.+-]{0,62}$/;
export const name = z
  .string()
  .regex(NAME_PATTERN, 'must be 1 to 63 letters, digits and "_.+-", starting with a letter or digit');

/** A site's identity: its libp2p peer id. */
export const siteId = z
  .string()
  .regex(/^[A-Za-z0-9]{1,64}$/)
  .brand<'SiteId'>();
export type SiteId = z.output<typeof siteId>;

const cell = z.object({
  column: z
    .string()
    .regex(/^(?!index$)[^{}\0]+$/, 'must not be empty or "index", or hold braces')
    .describe('The name that stands between the braces.'),
  text: z.string().regex(/^[^\0]*$/, 'must not hold a zero byte'),
});

export const cells = z
  .array(cell)
  .max(LIMITS.cellsPerTask)
  .refine((all) => new Set(all.map(({ column }) => column)).size === all.length, 'must not repeat a column')
  .refine(
    (all) => utf8Length(all.map(({ column, text }) => column + text).join('')) <= LIMITS.cellBytesPerTask,
    `must be at most ${LIMITS.cellBytesPerTask} bytes in all, with the names of their columns`,
  );

export const relativePath = z.string().superRefine((path, context) => {
  const problem = pathProblem(path);
  if (problem) context.addIssue(`${JSON.stringify(path.slice(0, 200))} ${problem}`);
});

/** A path as a program may spell it, up to the length that Linux allows. */
export const absolutePath = z
  .string()
  .max(4096)
  .regex(/^\/[^\0]*$/);
