import { setImmediate } from 'node:timers/promises';
import { blobOf } from '@intertie/files';
import { codecs, LIMITS, PROTOCOLS, signGossip, TOPICS } from '@intertie/protocol';
import { expect, onTestFinished, test } from 'vitest';
import { advertOf, attempt, offerOf, startPeer, startSite, upload } from '../testing/scripted-peer.ts';
import { dialDirectly } from './dialling.ts';

const RAW = { encode: (bytes) => Uint8Array.from(bytes) };

/** Lowers some limits for one test, so that it does not take minutes to reach them. */
function lowerLimits(limits) {
  const before = { ...LIMITS };
  Object.assign(LIMITS, limits);
  onTestFinished(() => void Object.assign(LIMITS, before));
}

async function members() {
  const client = await startSite();
  const [bad, good] = [await startPeer(client), await startPeer(client)];
  const [sendBad, sendGood] = [await bad.becomeMember('bad'), await good.becomeMember('good')];
  const peer = async (name) => (await client.peers()).find((each) => each.name === name);
  await expect.poll(async () => (await peer('bad')).connected).toBe(true);
  return { client, bad, good, sendBad, sendGood, peer };
}

/** Calls `misbehave` repeatedly until the gateway disconnects. */
async function repeatUntilDisconnected({ connection }, misbehave) {
  for (let count = 0; connection.status === 'open'; count++) {
    await Promise.resolve()
      .then(() => misbehave(count))
      .catch(() => undefined);
    await setImmediate();
  }
}

async function gossiping({ node, connection }) {
  const { gossip, identify } = node.services;
  await identify.identify(connection);
  gossip.subscribe(TOPICS.advert);
  await expect.poll(() => gossip.getSubscribers(TOPICS.advert)).toHaveLength(1);
  return (bytes) => gossip.publish(TOPICS.advert, bytes);
}

async function offered({ client, bad, sendBad, peer }, job) {
  sendBad(advertOf(1, 1));
  await expect.poll(async () => (await peer('bad')).idleCpus).toBe(1);
  const { id } = await client.submit({ command: ['true'], sites: ['bad'], platform: 'any', ...job });
  await expect.poll(() => bad.heard.some(({ kind }) => kind === 'offer')).toBe(true);
  return { id, attempt: bad.heard.find(({ kind }) => kind === 'offer').tasks[0].attempt };
}

const ABUSES = {
  'floods the gateway with small messages': [
    'sent more',
    async ({ bad }) => {
      lowerLimits({ messageRate: { perSecond: 10, burst: 1_000 } });
      const channel = await bad.open(PROTOCOLS.handoff);
      await repeatUntilDisconnected(bad, () =>
        channel.write(codecs.peerMessage, { kind: 'hello', addresses: [] }),
      );
    },
  ],
  'floods the gateway with large messages of an unknown kind': [
    'sent more',
    async ({ bad }) => {
      lowerLimits({ byteRate: { perSecond: 1e4, burst: 4e6 } });
      const channel = await bad.open(PROTOCOLS.handoff);
      const message = Buffer.concat([Buffer.from([0xa2, 0x06, 0x80, 0x80, 0x10]), Buffer.alloc(2 ** 18)]);
      await repeatUntilDisconnected(bad, () => channel.write(RAW, message));
    },
  ],
  'floods the gateway with requests for files': [
    'sent more',
    async ({ bad }) => {
      lowerLimits({ messageRate: { perSecond: 10, burst: 1_000 } });
      const channel = await bad.open(PROTOCOLS.files);
      await repeatUntilDisconnected(bad, () =>
        channel.write(codecs.fileRequest, { kind: 'get', attempt, wants: [] }),
      );
    },
  ],
  'floods the gateway with gossip': [
    'gossiping too often',
    async ({ bad }) => {
      const publish = await gossiping(bad);
      await repeatUntilDisconnected(bad, (count) => publish(signGossip(advertOf(1, count), bad.signer)));
    },
  ],
  'opens connections without end': [
    'new streams and connections',
    async ({ client, bad, peer }) => {
      const { peerId, addresses } = await client.site();
      while (!(await peer('bad')).problem?.includes('cut off'))
        await dialDirectly(bad.node, peerId, addresses).catch(() => undefined);
    },
  ],
  'reads none of its replies': [
    'stalled',
    async ({ bad, sendBad }) => {
      lowerLimits({ unreadBytes: 100_000 });
      bad.stopReading();
      const attempts = Array.from({ length: 500 }, (_, serial) => ({ ...attempt, serial }));
      await repeatUntilDisconnected(bad, () => sendBad({ kind: 'commit', attempts }));
    },
  ],
  'begins a message and never ends it': [
    'stalled',
    async ({ bad }) => {
      lowerLimits({ stallMs: 500 });
      (await bad.connection.newStream(PROTOCOLS.handoff)).send(Uint8Array.of(100, 1, 2));
    },
  ],
  'asks for a file and does not read it': [
    'stalled',
    async (net) => {
      const file = await upload(net.client, 'x'.repeat(8e6));
      const given = await offered(net, { inputs: [file] });
      lowerLimits({ stallMs: 500 });
      const request = {
        kind: 'get',
        attempt: given.attempt,
        wants: [{ hash: file.content.hash, offset: 0 }],
      };
      (await net.bad.open(PROTOCOLS.files)).send(codecs.fileRequest, request);
    },
  ],
  'sends malformed messages': [
    'malformed',
    ({ bad }) =>
      repeatUntilDisconnected(bad, async () => {
        const channel = await bad.open(PROTOCOLS.handoff);
        channel.send(RAW, [0x22, 0xff]);
        await channel.closed;
      }),
  ],
  'forges gossip': [
    'forged',
    async ({ bad, good }) => {
      const publish = await gossiping(bad);
      await repeatUntilDisconnected(bad, (count) =>
        publish(signGossip(advertOf(1, count), { ...bad.signer, site: good.signer.site })),
      );
    },
  ],
};

test.each(Object.entries(ABUSES))(
  'a member that %s is cut off, while another runs a task',
  async (_, [reason, misbehave]) => {
    const net = await members();
    lowerLimits({ cutOffMs: { first: 600_000, most: 600_000 } });
    net.sendGood(offerOf());
    await misbehave(net);
    await expect
      .poll(() => net.peer('bad'))
      .toMatchObject({ connected: false, problem: expect.stringMatching(reason) });
    const statuses = () => net.good.heard.flatMap(({ statuses = [] }) => statuses);
    await expect.poll(() => statuses().at(-1)?.state.cause).toBe('completed');
    expect((await net.peer('good')).connected).toBe(true);

    const { peerId, addresses } = await net.client.site();
    const again = await dialDirectly(net.bad.node, peerId, addresses).catch(() => ({ status: 'refused' }));
    await expect.poll(() => again.status).not.toBe('open');
  },
);

test('a host that reports a result and never sends it loses the task, and is let back in after each cut-off', async () => {
  const net = await members();
  const { client, bad, peer } = net;
  const given = await offered(net);
  lowerLimits({ stallMs: 300, cutOffMs: { first: 100, most: 100 } });
  await bad.node.handle(PROTOCOLS.files, () => undefined);
  const state = {
    kind: 'ended',
    cause: 'completed',
    exitCode: 0,
    detail: '',
    runtimeMs: 1,
    stdout: blobOf(Buffer.from('x')),
  };
  net.sendBad({ kind: 'report', statuses: [{ attempt: given.attempt, state }], load: advertOf(1, 2).load });
  const { peerId, addresses } = await client.site();
  await expect
    .poll(async () => {
      if (bad.node.getConnections().length === 0)
        await dialDirectly(bad.node, peerId, addresses).catch(() => undefined);
      return (await client.explain(given.id, 0)).placements[0];
    })
    .toMatchObject({ cause: 'bad-result', detail: 'the peer stalled' });
  expect((await peer('bad')).ratings.finishes.firstHand.failures).toBeGreaterThan(0);
});
