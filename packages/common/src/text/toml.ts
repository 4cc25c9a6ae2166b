import { parse, TomlError } from 'smol-toml';
import * as z from 'zod';
import { UserError } from '../user-error.ts';
import { DURATION_FORMS, formatDuration, parseDuration, parseSize, SIZE_FORMS } from './units.ts';

/** These functions make the schemas of single settings. Their error messages say what a valid value looks like. */
export const setting = {
  parsed<Value>(parseText: (text: string) => Value | undefined, expected: string): z.ZodType<Value, string> {
    return z
      .string(`must be ${expected}, in quotes`)
      .transform((text, context) => {
        const value = parseText(text);
        if (value !== undefined) return value;
        context.addIssue(`must be ${expected}`);
        return z.NEVER;
      })
      .meta({ form: expected });
  },

  duration(minMs: number, maxMs: number): z.ZodType<number, string> {
    return setting
      .parsed(parseDuration, `a duration (${DURATION_FORMS})`)
      .refine(
        (ms) => ms >= minMs && ms <= maxMs,
        `must be between ${formatDuration(minMs)} and ${formatDuration(maxMs)}`,
      )
      .meta({ form: `a duration from ${formatDuration(minMs)} to ${formatDuration(maxMs)}` });
  },

  size(): z.ZodType<number, string> {
    return setting
      .parsed(parseSize, `a size (${SIZE_FORMS})`)
      .refine((bytes) => bytes > 0, 'must be more than nothing')
      .meta({ form: 'a size' });
  },

  flag(): z.ZodBoolean {
    return z.boolean('must be true or false, without quotes');
  },

  count(min: number, max: number): z.ZodNumber {
    const error = `must be a whole number from ${min} to ${max}, without quotes`;
    return z.int(error).min(min, error).max(max, error);
  },

  number(min: number, max: number): z.ZodNumber {
    const error = `must be a number from ${min} to ${max}, without quotes`;
    return z.number(error).min(min, error).max(max, error);
  },

  /** Accepts a TOML table. A user who writes a list instead is shown `example`. */
  table<Value>(key: z.ZodString, value: z.ZodType<Value>, example: string): z.ZodType<Record<string, Value>> {
    return z
      .unknown()
      .refine((given) => !Array.isArray(given), `must not be a list. Write ${example}`)
      .pipe(z.record(key, value));
  },

  oneOf<const Values extends readonly [string, ...string[]]>(values: Values): z.ZodType<Values[number]> {
    return z.literal(values, `must be ${values.map((value) => `"${value}"`).join(' or ')}`);
  },
};

/** Error messages call the text `source`, and point to `reference`, the page that lists its settings. */
export function readToml<Value>(
  text: string,
  schema: z.ZodType<Value>,
  source: string,
  reference: string,
): Value {
  const parsed = parseToml(text, source);
  if (hasProtoKey(parsed))
    throw new UserError(`${source}: nothing can be called __proto__. Choose another name.`);
  const result = schema.safeParse(parsed);
  if (result.success) return result.data;
  const { issues } = result.error;
  // An unknown key is reported first, because a misspelling also makes the right key missing.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  throw new UserError(`${source}: ${issue && describe(issue, reference)}.`);
}

/** Zod would silently drop a key called __proto__. */
function hasProtoKey(document: unknown): boolean {
  // This does not recurse, because a dotted key may nest to any depth.
  const values = [document];
  for (const value of values) {
    if (typeof value !== 'object' || value === null) continue;
    if (Object.hasOwn(value, '__proto__')) return true;
    for (const inner of Object.values(value)) values.push(inner);
  }
  return false;
}

export function parseToml(text: string, source: string): unknown {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split('\n')[0]?.replace('Invalid TOML document: ', '');
    const line = text.split('\n')[error.line - 1] ?? '';
    throw new UserError(`${source}, line ${error.line}: ${cause}. ${adviceFor(line, error.message)}.`);
  }
}

function adviceFor(line: string, parserMessage: string): string {
  if (/[\u201c\u201d\u2018\u2019\u00a0]/.test(line))
    return 'Use straight quotes (") and plain spaces, not those of a word processor';
  if (!parserMessage.includes('redefine')) return 'Each setting is a line such as key = "text"';
  return line.trimStart().startsWith('[')
    ? 'A heading may stand only once: move these settings under the first'
    : 'Keep one of the two';
}

function describe(issue: z.core.$ZodIssue, reference: string): string {
  const path = issue.path
    .map((part) => (typeof part === 'number' ? `[${part + 1}]` : `.${String(part)}`))
    .join('')
    .slice(1);
  if (issue.code === 'unrecognized_keys') {
    return `${path && `${path}.`}${issue.keys[0]} is not a setting. Check its spelling and its [section] against ${reference}`;
  }
  if (issue.code === 'invalid_key') return `the name of ${path} ${issue.issues[0]?.message}`;
  const isSection = issue.code === 'invalid_type' && ['object', 'record'].includes(issue.expected);
  return `${path} ${isSection ? 'must be a section, under a [heading]' : issue.message}`;
}
