import { create, type DescMessage, fromBinary, type MessageInitShape, toBinary } from '@bufbuild/protobuf';
import * as z from 'zod';
import { LIMITS } from './limits.ts';
import { checkAndCountItems } from './well-formed.ts';

export interface Codec<Value> {
  readonly maxBytes: number;
  encode(value: Value): Uint8Array;
  /** Throws MalformedError unless the bytes hold a valid value within every limit. */
  decode(bytes: Uint8Array): Value;
}

export class MalformedError extends Error {
  override name = 'MalformedError';
}

/** A well-formed message of a kind that only a newer gateway knows. It is skipped, and the sender is not penalised. */
export class UnknownKindError extends MalformedError {
  override name = 'UnknownKindError';
}

/** A `catch` handler that skips a message of a kind that only a newer version knows, and rethrows other errors. */
export function ifUnknownKind(error: unknown): undefined {
  if (error instanceof UnknownKindError) return undefined;
  throw error;
}

/** Describes the first issue as "field: problem". */
export function firstProblem(error: z.ZodError): string {
  const [issue] = error.issues;
  const field = issue?.path.filter((part) => typeof part === 'string').join('.');
  return `${field ? `${field}: ` : ''}${issue?.message}`;
}

export function messageCodec<Value>(
  schema: DescMessage,
  shape: z.ZodType<Value>,
  maxBytes: number,
  maxListItems: number = LIMITS.listItemsPerMessage,
): Codec<Value> {
  const bounded = (bytes: Uint8Array): Uint8Array => {
    if (bytes.length <= maxBytes) return bytes;
    throw new MalformedError(`${schema.name} has ${bytes.length} bytes, and the limit is ${maxBytes}`);
  };
  const checked = <Result>(result: z.ZodSafeParseResult<Result>): Result => {
    if (result.success) return result.data;
    throw new MalformedError(`invalid ${schema.name}: ${firstProblem(result.error)}`);
  };
  return {
    maxBytes,
    encode(value): Uint8Array {
      const fields = checked(z.safeEncode(shape, value)) as MessageInitShape<DescMessage>;
      return bounded(toBinary(schema, create(schema, fields)));
    },
    decode: (bytes) => checked(shape.safeParse(readProtobuf(schema, bounded(bytes), maxListItems))),
  };
}

/** A codec for a message whose only field is `oneof body`. */
export function unionCodec<Value>(
  schema: DescMessage,
  body: z.ZodType<Value>,
  maxBytes: number,
): Codec<Value> {
  const known = z.custom<unknown>((field) => {
    if ((field as { case?: string }).case !== undefined) return true;
    throw new UnknownKindError(`${schema.name} is of an unknown kind`);
  });
  const wrapped = messageCodec(schema, z.object({ body: known.pipe(body) }), maxBytes);
  return {
    maxBytes,
    encode: (value) => wrapped.encode({ body: value }),
    decode: (bytes) => wrapped.decode(bytes).body,
  };
}

function readProtobuf(schema: DescMessage, bytes: Uint8Array, maxListItems: number): unknown {
  try {
    // List items are counted before decoding, because two bytes on the wire can become hundreds in memory.
    if (checkAndCountItems(schema, bytes, maxListItems) <= maxListItems)
      return fromBinary(schema, bytes, { readUnknownFields: false });
  } catch (cause) {
    throw new MalformedError(`${schema.name} is not protobuf`, { cause });
  }
  throw new MalformedError(`${schema.name} has more than ${maxListItems} items in its lists`);
}
