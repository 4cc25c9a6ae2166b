import { expect, test } from 'vitest';
import { codecs } from './codecs.ts';
import { LIMITS } from './limits.ts';

const emptyItems = (count) => Buffer.alloc(2 * count, Buffer.from([0x0a, 0]));

test('millions of empty items are refused before any is decoded', () => {
  const commit = Buffer.concat([Buffer.from([0x2a, 0x80, 0x80, 0xf0, 0x01]), emptyItems(0x1e0000)]);
  expect(() => codecs.peerMessage.decode(commit)).toThrow('more than 20000 items');
  expect(() => codecs.manifest.decode(emptyItems(LIMITS.manifestBytes / 2))).toThrow(
    'more than 200000 items',
  );
});

test('an offer with every list at its limit is not', () => {
  const listOf = (count, item) => Array.from({ length: count }, () => item);
  const attempt = { job: 1, task: 1, epoch: 1, serial: 1 };
  const offer = {
    kind: 'offer',
    work: {
      owner: 'a',
      command: listOf(LIMITS.commandWords, 'word'),
      env: listOf(LIMITS.envVariables, 'A=b'),
      outputs: listOf(LIMITS.outputPatterns, 'out'),
      needs: { cpus: 1, memoryBytes: 0, gpus: 0, tags: listOf(LIMITS.tags, 'tag') },
    },
    tasks: listOf(LIMITS.attemptsPerMessage, { attempt, expectedMs: 1, startWithinMs: 0, committed: true }),
    leaseMs: 1_000,
  };
  expect(codecs.peerMessage.decode(codecs.peerMessage.encode(offer))).toMatchObject(offer);
});
