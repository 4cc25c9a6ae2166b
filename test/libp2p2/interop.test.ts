import { readFileSync } from 'node:fs';
import { TOPICS } from '@intertie/protocol';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { Federation } from '../support/federation.ts';
import { OlderPeer } from './peer.ts';

const [net, peer] = [new Federation(), new OlderPeer()];
let gateway = '';

const seenByGateway = async () => (await net.a.client.peers()).find(({ peerId }) => peerId === peer.site);
const versionOf = (name) =>
  JSON.parse(readFileSync(new URL(`node_modules/${name}/package.json`, import.meta.url), 'utf8')).version;

beforeAll(async () => {
  await Promise.all([net.up([3]), peer.start()]);
  gateway = (await net.a.client.site()).peerId;
  const { token } = await net.a.client.invite(60_000);
  expect(await peer.join(token, 'older')).toEqual({ kind: 'welcome', name: 'a' });
  await vi.waitUntil(() => peer.pubsub.getMeshPeers(TOPICS.advert).includes(gateway), { timeout: 60_000 });
});

afterAll(async () => {
  await peer.node?.stop();
  await net.down();
});

test('a peer on libp2p 2 and gossipsub 14 is a connected member', async () => {
  expect(versionOf('libp2p')).toMatch(/^2\./);
  expect(versionOf('@chainsafe/libp2p-gossipsub')).toMatch(/^14\./);
  await expect.poll(seenByGateway).toMatchObject({ name: 'older', connected: true, cpus: null });
});

test('the gateway takes in its adverts', async () => {
  for (const [sequence, idleCpus] of [48, 7].entries()) {
    const node = { cpus: 48, memoryBytes: 2 ** 36, gpus: 0 };
    await peer.advertise({
      profile: {
        nodeClasses: [{ nodes: 1, ...node, platform: 'linux-riscv64' }],
        tags: ['bwa'],
        takesGuests: true,
        maxInputBytes: 2 ** 30,
      },
      load: {
        version: { epoch: 1, sequence },
        gaps: [{ nodeClass: 0, ...node, cpus: idleCpus }],
        waitMs: 0,
        queueOpen: true,
      },
      runtimes: [],
      failureRates: { nodePerHour: 0, software: 0, linkPerHour: 0, nodeCpus: 48 },
    });
    await expect.poll(seenByGateway).toMatchObject({ cpus: 48, idleCpus, tags: ['bwa'] });
  }
});

test("it hears the gateway's adverts, as the gateway's load changes", async () => {
  const advertWith = (cpus) => ({
    author: gateway,
    gossip: { profile: { nodeClasses: [{ cpus: 3 }] }, load: { gaps: [{ cpus }] } },
  });
  await net.submit('--local-only --cpus 2 --needs gate', net.gate('end'));
  await expect.poll(() => peer.adverts.at(-1)).toMatchObject(advertWith(1));
  net.open('end');
  await expect.poll(() => peer.adverts.at(-1)).toMatchObject(advertWith(3));
});
