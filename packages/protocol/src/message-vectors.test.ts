import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createFileRegistry, fromBinary, ScalarType } from '@bufbuild/protobuf';
import { FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';
import { beforeAll, describe, expect, test } from 'vitest';
import { checkedTreeBatchesOf, codecs, LIMITS, MalformedError, UnknownKindError } from './index.ts';
import { readByBuf } from './testing/buf.ts';
import { bytesOf, codecName, vectorFile } from './testing/vectors.ts';

const FILES = ['handoff', 'gossip', 'files', 'join', 'pool', 'trace', 'manifests', 'limits', 'encoding'];
const vectors = FILES.flatMap((file) =>
  vectorFile(file).vectors.map((vector) => ({ ...vector, file, bytes: bytesOf(vector.hex) })),
);
const valid = vectors.filter(({ verdict }) => verdict === 'valid');

// Another test holds the baseline to the whole schema, so a new file cannot be overlooked.
const image = readFileSync(new URL('../baseline.binpb', import.meta.url));
const schema = createFileRegistry(fromBinary(FileDescriptorSetSchema, image));
const messageNamed = (type) => schema.getMessage(`intertie.v1.${type}`);
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

/** What a codec should make of ProtoJSON, less the defaults. Adds the fields and enum values met to `seen`. */
function meaningOf(message, json, seen = new Set()) {
  const meaning = {};
  for (const field of message.fields) {
    const given = json[field.jsonName];
    const named = field.enum?.values.find(({ name, number }) => (given ? name === given : number === 0));
    if (named) seen.add(named.name);
    if (given === undefined) continue;
    seen.add(`${message.name}.${field.name}`);
    const plain = (value) => {
      if (field.message) return meaningOf(field.message, value, seen);
      if (field.enum) return named?.localName.toLowerCase().replaceAll('_', '-') ?? 'unspecified';
      if (field.name === 'tags') return value.replace('+v+', '/');
      if (field.scalar !== ScalarType.BYTES)
        return field.scalar === ScalarType.UINT64 ? Number(value) : value;
      const bytes = Buffer.from(value, 'base64');
      return ['hash', 'content_hash', 'secret'].includes(field.name)
        ? bytes.toString('hex')
        : expect.toSatisfy((read) => bytes.equals(read));
    };
    if (field.oneof) meaning[field.oneof.name] = { kind: field.name, ...plain(given) };
    else meaning[field.localName] = Array.isArray(given) ? given.map(plain) : plain(given);
  }
  // The codec merges a pool task's options into the task.
  const { options, ...merged } = meaning;
  return meaning.body ?? { ...merged, ...options };
}

describe('compared with buf', () => {
  const protobuf = vectors.filter(({ notProtobuf }) => !notProtobuf);
  const readings = new Map();
  beforeAll(() => {
    for (const [at, json] of readByBuf(protobuf).entries()) readings.set(protobuf[at], json);
  });

  test('each vector holds the fields that it claims to', () => {
    for (const vector of protobuf.filter(({ json }) => json))
      expect(readings.get(vector), vector.name).toEqual(vector.json);
  });

  test.each(valid)('$file: $name is read, and written again', (vector) => {
    const codec = codecs[codecName(vector)];
    const value = codec.decode(new Uint8Array(vector.bytes));
    expect(value).toMatchObject(meaningOf(messageNamed(vector.type), readings.get(vector)));
    expect(Buffer.from(codec.encode(value)).equals(bytesOf(vector.canonical ?? vector.hex))).toBe(true);
  });
});

test.each(vectors.filter(({ verdict }) => verdict !== 'valid'))(
  '$file: $name is refused',
  ({ bytes, verdict, notProtobuf = false, ...vector }) => {
    const { name } = verdict === 'malformed' ? MalformedError : UnknownKindError;
    const message = notProtobuf
      ? expect.stringMatching(/not protobuf/)
      : expect.not.stringMatching(/not protobuf/);
    expect(() => codecs[codecName(vector)].decode(bytes)).toThrow(expect.objectContaining({ name, message }));
  },
);

test('every kind of message, every field and every enum value has a valid vector', () => {
  const seen = new Set();
  for (const { type, json = {} } of valid) meaningOf(messageNamed(type), json, seen);
  const all = [...schema].flatMap((type) =>
    type.kind === 'enum'
      ? type.values.map(({ name }) => name)
      : type.fields.map(({ name }) => `${type.name}.${name}`),
  );
  expect(all).toContain('PeerMessage.offer');
  expect(all.filter((name) => !seen.has(name))).toEqual([]);
});

test('every limit that a message is checked against has a vector on either side', () => {
  const source = [
    'codecs',
    'paths',
    ...'fields files gossip handoff join membership pool trace'.split(' ').map((name) => `messages/${name}`),
  ]
    .map((name) => readFileSync(new URL(`${name}.ts`, import.meta.url), 'utf8'))
    .join('');
  const lacking = Object.keys(LIMITS).filter((name) => {
    const verdicts = new Set(vectors.filter(({ limit }) => limit === name).map(({ verdict }) => verdict));
    return new RegExp(`LIMITS\\.${name}\\b`).test(source) && verdicts.size < 2;
  });
  // Their vectors would need hundreds of thousands of different paths.
  expect(lacking).toEqual(['filesPerSet', 'filesPerTree', 'accessesPerTrace']);
});

test.each(vectors.filter(({ mounted }) => mounted))(
  '$name is read the same in batches',
  ({ bytes, verdict }) => {
    const read = () => [...checkedTreeBatchesOf(bytes)].flat();
    if (verdict === 'valid') expect(read()).toEqual(codecs.treeManifest.decode(bytes).entries);
    else expect(read).toThrow(MalformedError);
  },
);

test.each(valid.filter(({ files }) => files))('the manifest of $name has its hash', (vector) => {
  const entries = vector.files.map(({ path, text, executable = false }) => ({
    ...{ path, executable },
    content: text === undefined ? undefined : { hash: sha256(text), bytes: Buffer.byteLength(text) },
  }));
  expect([sha256(vector.bytes), sha256(codecs.manifest.encode({ entries }))]).toEqual([
    vector.sha256,
    vector.sha256,
  ]);
  expect(entries.reduce((sum, { content }) => sum + (content?.bytes ?? 0), 0)).toBe(vector.totalBytes);
});
