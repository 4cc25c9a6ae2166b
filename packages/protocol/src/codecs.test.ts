import { fromBinary } from '@bufbuild/protobuf';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ToWorkerSchema } from './gen/intertie/v1/pool_pb.ts';
import {
  codecs,
  LIMITS,
  MalformedError,
  readInvitation,
  signGossip,
  UnknownKindError,
  verifyGossip,
  writeInvitation,
} from './index.ts';

const attempt = { job: 2 ** 40, task: 7, epoch: 1, serial: 9 };
const blob = { hash: 'ab'.repeat(32), bytes: 5 };
const load = {
  version: { epoch: 1, sequence: 2 },
  gaps: [{ nodeClass: 0, cpus: 2, memoryBytes: 0, gpus: 0, forMs: 0 }],
  waitMs: 3,
  queueOpen: true,
};
const work = {
  owner: 'ada',
  command: ['é', ''],
  env: ['A=='],
  needs: { cpus: 1, memoryBytes: 0, gpus: 0, tags: [] },
  outputs: ['*.csv'],
};
const task = {
  attempt,
  inputs: { manifest: blob, bytes: 1 },
  item: '-x',
  expectedMs: 1,
  startWithinMs: 0,
  committed: true,
};
const offer = { kind: 'offer', work, tasks: [task], leaseMs: 1000 };
const ratings = {
  kind: 'ratings',
  version: load.version,
  ratings: [{ site: 'b', successes: 1.5, failures: 0, right: 2, wrong: 0.5 }],
};
const ended = {
  kind: 'ended',
  cause: 'command-not-found',
  exitCode: 0,
  detail: '',
  runtimeMs: 1,
  stdout: blob,
};
const messages = [
  offer,
  ratings,
  { kind: 'stop', attempts: [attempt] },
  { kind: 'report', statuses: [{ attempt, state: ended }], load },
];

test.each(messages)('$kind comes back as it was sent', (message) => {
  expect(codecs.peerMessage.decode(codecs.peerMessage.encode(message))).toEqual(message);
});

test('damaged bytes give a valid message or MalformedError, and nothing else', () => {
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 4 });
  const property = fc.property(fc.constantFrom(...messages), damage, (message, changes) => {
    const bytes = codecs.peerMessage.encode(message);
    for (const [at, value] of changes) bytes[at % bytes.length] = value;
    let decoded = null;
    try {
      decoded = codecs.peerMessage.decode(bytes);
    } catch (error) {
      return error instanceof MalformedError;
    }
    return codecs.peerMessage.encode(decoded).length > 0;
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test("a newer gateway's kind of message is told apart from a broken one", () => {
  const field100 = Uint8Array.of(0xa2, 0x06, 0);
  expect(() => codecs.peerMessage.decode(field100)).toThrow(UnknownKindError);
});

test.each([
  ['too many tasks', { tasks: Array(LIMITS.attemptsPerMessage + 1).fill(task) }],
  ['no command', { work: { ...work, command: [] } }],
  ['a zero byte', { work: { ...work, command: ['a\0'] } }],
  ['a command that is too long', { work: { ...work, command: ['é'.repeat(LIMITS.commandBytes / 2 + 1)] } }],
  ['a variable that is shell', { work: { ...work, env: ['$(x)=1'] } }],
  ['an output outside', { work: { ...work, outputs: ['../x'] } }],
  ['an item outside', { tasks: [{ ...task, item: '/etc/passwd' }] }],
])('an offer with %s is refused', (_, change) => {
  expect(() => codecs.peerMessage.encode({ ...offer, ...change })).toThrow(MalformedError);
});

test.each(['../x', '/a/x', 'a/..', 'a//x', './ax', 'a\0xx'])(
  'a manifest that names %j is refused on arrival',
  (path) => {
    const bytes = Buffer.from(codecs.manifest.encode({ entries: [{ path: 'SAFE', executable: false }] }));
    bytes.write(path, bytes.indexOf('SAFE'));
    expect(() => codecs.manifest.decode(bytes)).toThrow(MalformedError);
  },
);

test('a manifest cannot put a file inside a file', () => {
  const entries = ['a', 'a/b'].map((path) => ({ path, content: blob, executable: false }));
  expect(() => codecs.manifest.encode({ entries })).toThrow('names two things');
});

test('a signature covers the topic and the payload', () => {
  const signer = { site: 'a', sign: (bytes) => Uint8Array.from(bytes).reverse() };
  const verify = (author, bytes, signature) =>
    author === 'a' && Buffer.from(signer.sign(bytes)).equals(signature);
  const sealed = signGossip(ratings, signer);
  expect(verifyGossip('ratings', sealed, verify)).toEqual({ author: 'a', gossip: ratings });
  expect(() => verifyGossip('advert', sealed, verify)).toThrow('wrong signature');
  const forged = {
    ...codecs.signed.decode(sealed),
    payload: codecs.ratings.encode({ ...ratings, ratings: [] }),
  };
  expect(() => verifyGossip('ratings', codecs.signed.encode(forged), verify)).toThrow('wrong signature');
});

test('an invitation survives being wrapped in a mail, but not being cut', () => {
  const invitation = { inviter: 'a', addresses: ['/ip4/127.0.0.1/tcp/1'], secret: blob.hash };
  const token = writeInvitation(invitation);
  expect(readInvitation(` ${token.replace(/.{20}/g, '$&\r\n')} `)).toEqual(invitation);
  expect(readInvitation(token.slice(0, -4))).toBeUndefined();
});

test("a worker gets all of a task's work, and what the first release knew stays in its own fields", () => {
  const options = { timeLimitMs: 5, interactive: true, umask: 0o27, exactOutputs: true, soleTask: true };
  const run = { kind: 'run', key: 'k', attempt, ...work, ...options, inputs: [] };
  const bytes = codecs.toWorker.encode(run);
  expect(codecs.toWorker.decode(bytes)).toEqual(run);
  expect(fromBinary(ToWorkerSchema, bytes).body.value).toMatchObject({
    timeLimitMs: 5n,
    interactive: true,
    options: { umask: 0o27, command: [] },
  });
});
