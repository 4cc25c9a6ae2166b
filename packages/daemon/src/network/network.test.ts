import { encodeFileSet } from '@intertie/files';
import { codecs, PROTOCOLS, readInvitation, signGossip, TOPICS } from '@intertie/protocol';
import { expect, test } from 'vitest';
import { advertOf, offerOf, startPeer, startSite, upload } from '../testing/scripted-peer.ts';
import { Channel } from './channel.ts';

test('an uninvited peer gets nothing', async () => {
  const client = await startSite();
  const stranger = await startPeer(client);
  for (const protocol of [PROTOCOLS.handoff, PROTOCOLS.files, '/meshsub/1.2.0', '/ipfs/id/1.0.0']) {
    const talk = async () => {
      const channel = await stranger.open(protocol);
      channel.send(codecs.peerMessage, offerOf());
      return channel.read({ maxBytes: 1e6, decode: (bytes) => bytes });
    };
    await expect(talk(), protocol).rejects.toThrow();
  }
  expect(await stranger.join('00'.repeat(32))).toMatchObject({ kind: 'refused' });
  await expect.poll(() => stranger.connection.status).not.toBe('open');
  expect([stranger.heard, await client.peers()]).toEqual([[], []]);
});

test("a member reads the files of an attempt that it was given, and no other's by their hashes", async () => {
  const client = await startSite();
  const [host, other] = [await startPeer(client), await startPeer(client)];
  (await host.becomeMember('host'))(advertOf(1, 1));
  await other.becomeMember('other');
  await expect.poll(async () => (await client.peers())[0].idleCpus).toBe(1);
  const [given, secret] = [await upload(client, 'given'), await upload(client, 'secret')];
  await client.submit({ command: ['true'], inputs: [given], sites: ['host'], platform: 'any' });
  await expect.poll(() => host.heard.some(({ kind }) => kind === 'offer')).toBe(true);
  const { attempt: id } = host.heard.find(({ kind }) => kind === 'offer').tasks[0];

  expect(Buffer.from((await host.get(id, given.content.hash)).data).toString()).toBe('given');
  expect((await host.get(id, secret.content.hash)).kind).toBe('refused');
  expect((await other.get(id, given.content.hash)).kind).toBe('refused');
});

test("a guest that names the hash of one of the host's files must still bring its bytes", async () => {
  const client = await startSite();
  const { set, manifest } = encodeFileSet([await upload(client, 'secret')]);
  const peer = await startPeer(client);
  await peer.node.handle(PROTOCOLS.files, async (stream) => {
    for (const channel = new Channel(stream); ; ) {
      const { wants } = await channel.read(codecs.fileRequest);
      const replies =
        wants[0].hash === set.manifest.hash
          ? [{ kind: 'chunk', data: manifest }, { kind: 'done' }]
          : [{ kind: 'refused', reason: 'you have it' }];
      for (const reply of replies) channel.send(codecs.fileReply, reply);
    }
  });
  (await peer.becomeMember())(offerOf({ command: ['cat', 'file'], inputs: set }));
  const ending = () =>
    peer.heard.flatMap(({ statuses = [] }) => statuses).find(({ state }) => state.kind === 'ended');
  await expect.poll(() => ending()?.state.cause).toBe('staging-failed');
});

test('a relayed advert counts only under the signature of its author', async () => {
  const client = await startSite();
  const [relay, author] = [await startPeer(client), await startPeer(client)];
  await author.becomeMember('author');
  await relay.becomeMember('relay');
  const { gossip, identify } = relay.node.services;
  await identify.identify(relay.connection);
  gossip.subscribe(TOPICS.advert);
  await expect.poll(() => gossip.getSubscribers(TOPICS.advert)).toHaveLength(1);
  const publish = (advert, signer) => gossip.publish(TOPICS.advert, signGossip(advert, signer));
  // Had the forgery counted, its higher number would keep the true advert out.
  await publish(advertOf(666, 9), { ...relay.signer, site: author.signer.site });
  await publish(advertOf(7, 1), author.signer);
  await expect.poll(async () => (await client.peers())[0]).toMatchObject({ name: 'author', cpus: 7 });
});

test('a peer with another version is refused with the reason, and the others go on', async () => {
  const client = await startSite();
  const [future, present] = [await startPeer(client, '/intertie/handoff/2.0.0'), await startPeer(client)];
  await future.join(readInvitation((await client.invite(60_000)).token).secret, 'future');
  await present.becomeMember('present');
  await expect
    .poll(() => client.peers())
    .toMatchObject([
      { connected: false, problem: expect.stringMatching('another version') },
      { connected: true },
    ]);
});

test('a malformed message costs its sender the stream, and an unknown kind is skipped', async () => {
  const client = await startSite();
  const peer = await startPeer(client);
  await peer.becomeMember();
  const raw = { encode: (bytes) => Uint8Array.from(bytes) };
  const channel = await peer.open(PROTOCOLS.handoff);
  channel.send(raw, [0xa2, 0x06, 0]);
  channel.send(codecs.peerMessage, advertOf(3, 1));
  await expect.poll(async () => (await client.peers())[0].cpus).toBe(3);
  channel.send(raw, [0x22, 0xff]);
  await expect.poll(() => channel.isOpen).toBe(false);
});
