// Protobuf as buf reads and writes it: an implementation in Go, which shares nothing with our codecs.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const BUF = fileURLToPath(new URL('../../../../node_modules/.bin/buf', import.meta.url));

/** Converts many messages in one run, as a Batch whose field `mN` holds a message of `types[N - 1]`. */
function convertBatch(types, input, from, to) {
  const dir = mkdtempSync(join(tmpdir(), 'intertie-test-'));
  try {
    cpSync(fileURLToPath(new URL('../../proto', import.meta.url)), dir, { recursive: true });
    const imports = readdirSync(join(dir, 'intertie/v1')).map((file) => `import "intertie/v1/${file}";`);
    const fields = types.map((type, index) => `intertie.v1.${type} m${index + 1} = ${index + 1};`);
    const source = ['syntax = "proto3";', ...imports, 'message Batch {', ...fields, '}'];
    writeFileSync(join(dir, 'batch.proto'), source.join('\n'));
    const words = ['convert', '--type=Batch', `--from=-#format=${from}`, `--to=-#format=${to}`];
    return execFileSync(BUF, words, { cwd: dir, input, maxBuffer: 2 ** 27 });
  } finally {
    rmSync(dir, { recursive: true });
  }
}

function varint(value) {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...varint(value >>> 7)];
}

/** Decodes each `{ type, bytes }` to ProtoJSON. A field's tag is 8 * its number + 2, the wire type of a message. */
export function readByBuf(messages) {
  const fields = messages.flatMap(({ bytes }, index) => [
    Buffer.from([...varint(8 * (index + 1) + 2), ...varint(bytes.length)]),
    bytes,
  ]);
  const types = messages.map(({ type }) => type);
  const batch = JSON.parse(String(convertBatch(types, Buffer.concat(fields), 'binpb', 'json')));
  return messages.map((_, index) => batch[`m${index + 1}`]);
}
