// Makes inputs by damaging sound samples. Each depends on nothing but its seed, its target and its number.
import { createHash } from 'node:crypto';

const NUMBERS = `0 -1 00 1.5 1e9 255 256 65536 2147483647 2147483648 4294967296 9007199254740993 ${'9'.repeat(400)}`;
const MARKS = [...' \t\n\r\0"\'`\\/.,;:|=-+*?%#$&<>()[]{}~!^_a1é\uFEFF\u2028\u00a0–“😀'];
const WORDS = '__proto__ constructor nan inf true "" [] {} .. ** $( <<E {index} a. a/ *a 1, $A$A';
const PIECES = [...MARKS, ...WORDS.split(' '), ...NUMBERS.split(' ')].map((text) => Buffer.from(text));
const EDGE_BYTES = [0, 1, 0x7f, 0x80, 0xff];
/** The share of inputs that may grow to their target's limit. Those find what is slow, and are slow themselves. */
const LARGE_SHARE = 1 / 25;
const SMALL_BYTES = 2_000;

class Dice {
  #bytes;
  #used = 0;

  constructor(seed) {
    this.#bytes = createHash('sha512').update(seed).digest();
  }

  below(bound) {
    if (this.#used === this.#bytes.length) {
      this.#bytes = createHash('sha512').update(this.#bytes).digest();
      this.#used = 0;
    }
    this.#used += 4;
    return this.#bytes.readUInt32LE(this.#used - 4) % Math.max(1, bound);
  }

  pick(items) {
    return items[this.below(items.length)];
  }
}

const spliced = (bytes, at, removed, added = []) =>
  Buffer.concat([bytes.subarray(0, at), Buffer.from(added), bytes.subarray(at + removed)]);

const repeated = (piece, bytes) =>
  piece.length === 0 ? piece : Buffer.alloc(bytes - (bytes % piece.length), piece);

/** Applies `change` to one match of `pattern`. */
function rewritten(bytes, pattern, dice, change) {
  const match = dice.pick([...bytes.toString('latin1', 0, 2 ** 16).matchAll(pattern)]);
  return match
    ? spliced(bytes, match.index, match[0].length, change(Buffer.from(match[0], 'latin1')))
    : bytes;
}

const EDITS = [
  ({ bytes, at, dice }) => spliced(bytes, at, 1, [bytes[at] ^ (1 << dice.below(8))]),
  ({ bytes, at, dice }) => spliced(bytes, at, 1, [dice.pick(EDGE_BYTES)]),
  ({ bytes, at, dice }) => spliced(bytes, at, 1 + dice.below(12)),
  ({ bytes, at }) => bytes.subarray(0, at),
  ({ bytes, at, dice }) => spliced(bytes, at, dice.below(2), dice.pick(PIECES)),
  ({ bytes, at, dice, other }) =>
    spliced(bytes, at, 0, other.subarray(dice.below(other.length)).subarray(0, 60)),
  ({ bytes, dice }) => rewritten(bytes, /\d+/g, dice, () => dice.pick(NUMBERS.split(' '))),
  ({ bytes, dice }) => rewritten(bytes, /"[^"\n]*"|[\w.]+/g, dice, () => dice.pick(PIECES)),
  ({ bytes, dice, other }) =>
    rewritten(bytes, /^.*\n/gm, dice, () => `${dice.pick(String(other).split('\n'))}\n`),
];

/** Long runs of one thing are what make a regular expression, a recursion or a nested loop blow up. */
const PUMPS = [
  ({ bytes, at, dice, room }) => spliced(bytes, at, 0, repeated(dice.pick(PIECES), room)),
  ({ bytes, at, dice, room }) =>
    spliced(bytes, at, 0, repeated(bytes.subarray(at, at + 1 + dice.below(6)), room)),
  ({ bytes, dice, room }) => rewritten(bytes, /^.*\n/gm, dice, (line) => repeated(line, room)),
];

function varint(value) {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...varint(value >>> 7)];
}

/** Edits one field of a protobuf message and mends its length, so that the damage is met deep inside. */
function withinField(bytes, dice, edit, room) {
  const fields = [];
  for (let at = 0; at < bytes.length && fields.length < 50; ) {
    const tag = bytes[at];
    let [start, value] = [at + 1, 0];
    if (tag % 8 === 0 || tag % 8 === 2) {
      for (let scale = 1, more = true; more; scale *= 128) {
        value += (bytes[start] & 0x7f) * scale;
        more = bytes[start++] >= 0x80;
      }
    }
    const end = start + ({ 0: 0, 1: 8, 2: value, 5: 4 }[tag % 8] ?? Number.POSITIVE_INFINITY);
    if (tag % 8 === 2 && end <= bytes.length) fields.push({ at, start, end });
    at = end;
  }
  if (fields.length === 0 || dice.below(4) === 0) return edit(bytes);
  const { at, start, end } = dice.pick(fields);
  if (dice.below(8) === 0) return spliced(bytes, at, end - at, repeated(Buffer.of(bytes[at], 0), room));
  const inner = withinField(bytes.subarray(start, end), dice, edit, room);
  return spliced(bytes, at + 1, end - at - 1, Buffer.concat([Buffer.from(varint(inner.length)), inner]));
}

export function inputFor({ name, samples, maxBytes, isProtobuf }, seed, number) {
  const dice = new Dice(`${seed}/${name}/${number}`);
  const isLarge = dice.below(1 / LARGE_SHARE) === 0;
  let input = Buffer.from(dice.pick(samples));
  const apply = (edits, room) => {
    const edit = (bytes) => {
      const other = Buffer.from(dice.pick(samples));
      return dice.pick(edits)({ bytes, at: dice.below(bytes.length + 1), dice, other, room });
    };
    input = isProtobuf ? withinField(input, dice, edit, room) : edit(input);
  };
  for (let left = dice.pick([0, 1, 1, 1, 2, 3, 6]); left > 0; left--) apply(EDITS, 0);
  if (isLarge) apply(PUMPS, Math.max(0, maxBytes - input.length - 32));
  else if (dice.below(4) === 0) apply(PUMPS, dice.below(dice.pick([20, 200, SMALL_BYTES])));
  else apply(EDITS, 0);
  return input;
}
