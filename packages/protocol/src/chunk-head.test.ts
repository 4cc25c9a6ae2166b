import { expect, it } from 'vitest';
import { chunkHead } from './chunk-head.ts';
import { codecs } from './codecs.ts';
import { LIMITS } from './limits.ts';

it.each([1, 125, 126, 127, 128, 16_381, 16_384, LIMITS.chunkBytes])(
  'heads a chunk of %i bytes just as the codec does',
  (bytes) => {
    const data = new Uint8Array(bytes).fill(7);
    const encoded = codecs.fileReply.encode({ kind: 'chunk', data });
    expect(Buffer.concat([chunkHead(bytes), data]).equals(encoded)).toBe(true);
  },
);
