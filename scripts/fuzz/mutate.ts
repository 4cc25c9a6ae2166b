// Makes inputs by damaging valid samples. Each depends on nothing but its seed, its target and its number.

import { createHash } from 'node:crypto';
import { seededRandom } from '../../packages/core/src/util/random.ts';
import type { NamedTarget } from './target.ts';

const NUMBERS = `0 -1 00 1.5 1e9 255 256 65536 2147483647 2147483648 4294967296 9007199254740993 ${'9'.repeat(400)}`;
const MARKS = [...' \t\n\r\0"\'`\\/.,;:|=-+*?%#$&<>()[]{}~!^_a1é\uFEFF\u2028\u00a0–“😀'];
const WORDS = '__proto__ constructor nan inf true "" [] {} .. ** $( <<E {index} a. a/ *a 1, $A$A';
const PIECES = [...MARKS, ...WORDS.split(' '), ...NUMBERS.split(' ')].map((text) => Buffer.from(text));
const EDGE_BYTES = [0, 1, 0x7f, 0x80, 0xff];
/** The share of inputs that may grow to their target's limit. Large inputs expose slow parsers, but take long. */
const LARGE_SHARE = 1 / 25;
const SMALL_BYTES = 2_000;

type Bytes = Buffer | number[] | string;

/** What an edit works with. `other` is another sample, and `room` the bytes that the edit may add. */
type Edit = (given: { bytes: Buffer; at: number; random: Random; other: Buffer; room: number }) => Buffer;

interface Random {
  below(bound: number): number;
  pick<Item>(items: readonly Item[]): Item;
}

function randomFrom(seed: string): Random {
  const { below } = seededRandom(createHash('sha256').update(seed).digest().readInt32LE());
  return { below, pick: <Item>(items: readonly Item[]) => items[below(items.length)] as Item };
}

const spliced = (bytes: Buffer, at: number, removed: number, added: Bytes = []): Buffer =>
  Buffer.concat([bytes.subarray(0, at), Buffer.from(added), bytes.subarray(at + removed)]);

const repeated = (piece: Buffer, bytes: number): Buffer =>
  piece.length === 0 ? piece : Buffer.alloc(bytes - (bytes % piece.length), piece);

/** Applies `change` to one match of `pattern`. */
function rewritten(bytes: Buffer, pattern: RegExp, random: Random, change: (match: Buffer) => Bytes): Buffer {
  const match = random.pick([...bytes.toString('latin1', 0, 2 ** 16).matchAll(pattern)]);
  if (!match) return bytes;
  return spliced(bytes, match.index, match[0].length, change(Buffer.from(match[0], 'latin1')));
}

const EDITS: Edit[] = [
  ({ bytes, at, random }) => spliced(bytes, at, 1, [(bytes[at] ?? 0) ^ (1 << random.below(8))]),
  ({ bytes, at, random }) => spliced(bytes, at, 1, [random.pick(EDGE_BYTES)]),
  ({ bytes, at, random }) => spliced(bytes, at, 1 + random.below(12)),
  ({ bytes, at }) => bytes.subarray(0, at),
  ({ bytes, at, random }) => spliced(bytes, at, random.below(2), random.pick(PIECES)),
  ({ bytes, at, random, other }) =>
    spliced(bytes, at, 0, other.subarray(random.below(other.length)).subarray(0, 60)),
  ({ bytes, random }) => rewritten(bytes, /\d+/g, random, () => random.pick(NUMBERS.split(' '))),
  ({ bytes, random }) => rewritten(bytes, /"[^"\n]*"|[\w.]+/g, random, () => random.pick(PIECES)),
  ({ bytes, random, other }) =>
    rewritten(bytes, /^.*\n/gm, random, () => `${random.pick(String(other).split('\n'))}\n`),
];

/** Long runs of one thing are what make a regular expression, a recursion or a nested loop blow up. */
const REPETITIONS: Edit[] = [
  ({ bytes, at, random, room }) => spliced(bytes, at, 0, repeated(random.pick(PIECES), room)),
  ({ bytes, at, random, room }) =>
    spliced(bytes, at, 0, repeated(bytes.subarray(at, at + 1 + random.below(6)), room)),
  ({ bytes, random, room }) => rewritten(bytes, /^.*\n/gm, random, (line) => repeated(line, room)),
];

function varint(value: number): number[] {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...varint(value >>> 7)];
}

/** Edits one field of a protobuf message and corrects its length, so that the damage is met deep inside. */
function withinField(bytes: Buffer, random: Random, edit: (bytes: Buffer) => Buffer, room: number): Buffer {
  const byteAt = (at: number): number => bytes[at] ?? 0;
  const fields: { at: number; start: number; end: number }[] = [];
  for (let at = 0; at < bytes.length && fields.length < 50; ) {
    const tag = byteAt(at);
    let [start, value] = [at + 1, 0];
    if (tag % 8 === 0 || tag % 8 === 2) {
      for (let scale = 1, more = true; more; scale *= 128) {
        value += (byteAt(start) & 0x7f) * scale;
        more = byteAt(start++) >= 0x80;
      }
    }
    const end = start + ({ 0: 0, 1: 8, 2: value, 5: 4 }[tag % 8] ?? Number.POSITIVE_INFINITY);
    if (tag % 8 === 2 && end <= bytes.length) fields.push({ at, start, end });
    at = end;
  }
  if (fields.length === 0 || random.below(4) === 0) return edit(bytes);
  const { at, start, end } = random.pick(fields);
  if (random.below(8) === 0) return spliced(bytes, at, end - at, repeated(Buffer.of(byteAt(at), 0), room));
  const inner = withinField(bytes.subarray(start, end), random, edit, room);
  return spliced(bytes, at + 1, end - at - 1, Buffer.concat([Buffer.from(varint(inner.length)), inner]));
}

export function inputFor(target: NamedTarget, seed: number, number: number): Buffer {
  const { name, samples, maxBytes, isProtobuf } = target;
  const random = randomFrom(`${seed}/${name}/${number}`);
  const isLarge = random.below(1 / LARGE_SHARE) === 0;
  let input: Buffer = Buffer.from(random.pick(samples));
  const apply = (edits: Edit[], room: number): void => {
    const edit = (bytes: Buffer): Buffer => {
      const other = Buffer.from(random.pick(samples));
      return random.pick(edits)({ bytes, at: random.below(bytes.length + 1), random, other, room });
    };
    input = isProtobuf ? withinField(input, random, edit, room) : edit(input);
  };
  for (let left = random.pick([0, 1, 1, 1, 2, 3, 6]); left > 0; left--) apply(EDITS, 0);
  if (isLarge) apply(REPETITIONS, Math.max(0, maxBytes - input.length - 32));
  else if (random.below(4) === 0) apply(REPETITIONS, random.below(random.pick([20, 200, SMALL_BYTES])));
  else apply(EDITS, 0);
  return input;
}
