// What peers send.

import assert from 'node:assert/strict';
import {
  type Codec,
  codecs,
  LIMITS,
  MalformedError,
  readInvitation,
  verifyGossip,
  writeInvitation,
} from '@intertie/protocol';
import { range } from 'es-toolkit';
import { tcpAddress } from '../../../packages/daemon/src/config/addresses.ts';
import { fixedParent, globMatcher } from '../../../packages/protocol/src/glob.ts';
import { bytesOf, codecName, verifyByNode } from '../../../packages/protocol/src/testing/vectors.ts';
import { framesIn } from '../../../test/support/frames.ts';
import { type Target, target } from '../target.ts';
import { filesIn } from './common.ts';

/** As much of a test vector as is used here. */
interface Vector {
  verdict: string;
  hex: string;
  type?: string;
  mounted?: boolean;
  frames?: unknown;
  topic?: string;
  payload?: string;
  token?: string;
}

const vectors: Vector[] = filesIn('packages/protocol/vectors', '.json').flatMap(
  (text) => JSON.parse(text).vectors,
);
const valid = vectors.filter(({ verdict, hex }) => verdict === 'valid' && typeof hex !== 'object');

const codecTargets = Object.entries<Codec<unknown>>(codecs).map(([name, codec]) => [
  name.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`),
  target({
    samples: valid.filter((vector) => codecName(vector) === name).map(({ hex }) => bytesOf(hex)),
    maxBytes: Math.min(codec.maxBytes, 2 * LIMITS.peerMessageBytes),
    isProtobuf: true,
    read: (bytes) => codec.decode(new Uint8Array(bytes)),
    refusals: [MalformedError],
    check: (value) => assert.deepEqual(codec.decode(codec.encode(value)), value),
  }),
]);

export const wireTargets: Record<string, Target> = {
  ...Object.fromEntries(codecTargets),
  frames: {
    samples: valid.filter(({ frames }) => frames).map(({ hex }) => bytesOf(hex)),
    maxBytes: 2 ** 16,
    async read(bytes): Promise<unknown> {
      const whole = await framesIn([bytes], LIMITS.joinBytes);
      const step = 1 + (bytes.length % 7) + (bytes.length >> 8);
      const pieces = range(0, bytes.length, step).map((at) => bytes.subarray(at, at + step));
      assert.deepEqual(await framesIn(pieces, LIMITS.joinBytes), whole);
      return whole.isMalformed ? undefined : whole;
    },
  },
  gossip: {
    samples: valid.filter(({ topic }) => topic?.includes('adverts')).map(({ hex }) => bytesOf(hex)),
    maxBytes: LIMITS.gossipBytes,
    isProtobuf: true,
    read: (bytes) => verifyGossip('advert', bytes, verifyByNode),
    refusals: [MalformedError],
    check(_, bytes): void {
      const payload = Buffer.from(codecs.signed.decode(bytes).payload).toString('hex');
      const isGenuine = valid.some((vector) => vector.payload === payload);
      assert(isGenuine, 'a forgery was believed');
    },
  },
  token: target({
    samples: valid.flatMap(({ token }) => token ?? []),
    maxBytes: 2 ** 17,
    read: (bytes) => readInvitation(String(bytes)),
    check: (invitation) => assert.deepEqual(readInvitation(writeInvitation(invitation)), invitation),
  }),
  address: {
    samples: ['/ip4/192.0.2.1/tcp/4850', '/ip6/2001:db8::1/tcp/1', '/dns/gateway.example.org/tcp/4850'],
    maxBytes: 300,
    read: (bytes) => tcpAddress(String(bytes)),
    check: (address) => assert.equal(String(tcpAddress(String(address))), String(address)),
  },
  glob: target({
    samples: ['*.csv\na.csv', 'out/**/[!a-c]?.txt\nout/x/y/d1.txt', 'a\\*[]x]/*a*b\na*]/aab/c'],
    maxBytes: 2 * LIMITS.pathBytes,
    read(bytes) {
      const [pattern = '', path = ''] = String(bytes).split('\n');
      return { pattern, path, matches: globMatcher(pattern)(path) };
    },
    check({ pattern, path, matches }) {
      assert(globMatcher(pattern)(pattern), 'a pattern does not match its own name');
      assert(!matches || path.startsWith(fixedParent(pattern)), 'a match lies outside the fixed parent');
    },
  }),
};
