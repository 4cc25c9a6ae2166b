import { sealGossip, TOPICS } from '@intertie/protocol';
import type { Peer } from '../peer.ts';
import { advised, type Requirement, reviewed, tested, unseen } from '../requirement.ts';
import { given, must, needs } from '../verdict.ts';
import { replaced } from '../wire/tampering.ts';

// Whether an advert has counted shows in whether a waiting task is offered to the gap that it tells of.
async function drawsNoOffer({ link, host }: Peer, what: string): Promise<void> {
  await given(link.settle());
  must(host.offers.length === 1, `it offered a task on the strength of ${what}`);
}

async function drawsOffer({ host, gossip }: Peer): Promise<void> {
  await gossip.publishAdvert(sealGossip(host.advert(true), gossip.signer));
  await host.secondOffer();
}

export const GOSSIP: Requirement[] = [
  reviewed('GOSSIP-1', 'publish and pass on only what is validly signed', async (peer) => {
    const { gossip, origin, wait } = peer;
    const isHeard = (): boolean => gossip.own.length > 0 || gossip.invalid !== undefined;
    // A change in its gaps is what makes a gateway speak.
    if (!isHeard()) await origin.reserve('true');
    needs(await wait.within(wait.patienceMs, isHeard), 'it published nothing');
    must(!gossip.invalid, `it sent this on ${gossip.invalid}`);
  }),

  tested('GOSSIP-2', "count a member's signed advert", async (peer) => {
    await peer.host.turnAway();
    await drawsOffer(peer);
  }),

  tested('GOSSIP-3', 'not count an advert whose signature is wrong', async (peer) => {
    const { host, gossip } = peer;
    const { site, sign } = gossip.signer;
    await host.turnAway();
    const forgeries = [
      (bytes: Uint8Array): Uint8Array => sign(bytes).map((byte, at) => (at === 0 ? byte ^ 1 : byte)),
      (bytes: Uint8Array): Uint8Array => sign(replaced(bytes, TOPICS.advert, TOPICS.ratings)),
    ];
    for (const forge of forgeries)
      await gossip.publishAdvert(sealGossip(host.advert(true), { site, sign: forge }));
    await drawsNoOffer(peer, 'an advert whose signature was damaged, or made for the other topic');
    await given(drawsOffer(peer));
  }),

  tested('GOSSIP-4', 'not count an advert that is older than one it has', async (peer) => {
    const { host, gossip, link } = peer;
    await host.turnAway();
    const [old, current] = [host.advert(true), host.advert(false)];
    link.send(current);
    await given(link.sync());
    link.send(old);
    await gossip.publishAdvert(sealGossip(old, gossip.signer));
    await drawsNoOffer(peer, 'a replayed advert');
    await given(drawsOffer(peer));
  }),

  reviewed('GOSSIP-5', 'keep commands and user names out of adverts', async (peer) => {
    const { origin, link, transcript, gossip, wait } = peer;
    await given(origin.complete('true'));
    const from = await given(link.reconnect());
    await given(wait.expect('its advert', () => transcript.ofKind('advert', from)[0]));
    const direct = transcript.heard.filter(({ message }) => ['advert', 'ratings'].includes(message.kind));
    must(
      ![...direct.map(({ bytes }) => bytes), ...gossip.own].some((bytes) =>
        Buffer.from(bytes).includes(origin.marker),
      ),
      "a guest's owner or command stood in what it published",
    );
  }),

  unseen('GOSSIP-6', "count only its own members' adverts and ratings", 'it takes a third party'),
  advised('GOSSIP-7', 'publish on change, at a bounded rate, and pass on the rest'),
];
