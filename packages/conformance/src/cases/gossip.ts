import { signGossip, TOPICS } from '@intertie/protocol';
import type { Peer } from '../peer.ts';
import { type Requirement, recommended, tested, testedLast, unobservable } from '../requirement.ts';
import { assume, given, must } from '../verdict.ts';
import { replaceBytes } from '../wire/tampering.ts';

// The only visible sign that the gateway accepted an advert is that it offers a task for the advertised free slot.
async function expectNoOffer({ link, host }: Peer, what: string): Promise<void> {
  await given(link.settle());
  must(host.offers.length === 1, `it offered a task on the strength of ${what}`);
}

async function expectOffer({ host, gossip }: Peer): Promise<void> {
  await gossip.publishAdvert(signGossip(host.advert(true), gossip.signer));
  await host.secondOffer();
}

export const GOSSIP: Requirement[] = [
  testedLast('GOSSIP-1', 'publish and pass on only what is validly signed', async (peer) => {
    const { gossip, origin, wait } = peer;
    const hasPublished = (): boolean => gossip.own.length > 0 || gossip.invalid !== undefined;
    // A reservation changes the gateway's free capacity, which makes it publish an advert.
    if (!hasPublished()) await origin.reserve('true');
    assume(await wait.within(wait.timeoutMs, hasPublished), 'it published nothing');
    must(!gossip.invalid, `it sent this on ${gossip.invalid}`);
  }),

  tested('GOSSIP-2', "count a member's signed advert", async (peer) => {
    await peer.host.declineAsBusy();
    await expectOffer(peer);
  }),

  tested('GOSSIP-3', 'not count an advert whose signature is wrong', async (peer) => {
    const { host, gossip } = peer;
    const { site, sign } = gossip.signer;
    await host.declineAsBusy();
    const forgeries = [
      (bytes: Uint8Array): Uint8Array => sign(bytes).map((byte, at) => (at === 0 ? byte ^ 1 : byte)),
      (bytes: Uint8Array): Uint8Array => sign(replaceBytes(bytes, TOPICS.advert, TOPICS.ratings)),
    ];
    for (const forge of forgeries)
      await gossip.publishAdvert(signGossip(host.advert(true), { site, sign: forge }));
    await expectNoOffer(peer, 'an advert whose signature was damaged, or made for the other topic');
    await given(expectOffer(peer));
  }),

  tested('GOSSIP-4', 'not count an advert that is older than one it has', async (peer) => {
    const { host, gossip, link } = peer;
    await host.declineAsBusy();
    const [old, current] = [host.advert(true), host.advert(false)];
    link.send(current);
    await given(link.sync());
    link.send(old);
    await gossip.publishAdvert(signGossip(old, gossip.signer));
    await expectNoOffer(peer, 'a replayed advert');
    await given(expectOffer(peer));
  }),

  testedLast('GOSSIP-5', 'keep commands and user names out of adverts', async (peer) => {
    const { origin, link, transcript, gossip, wait } = peer;
    await given(origin.complete('true'));
    const from = await given(link.reconnect());
    await given(wait.expect('its advert', () => transcript.ofKind('advert', from)[0]));
    const direct = transcript.received.filter(({ message }) => ['advert', 'ratings'].includes(message.kind));
    const published = [...direct.map(({ bytes }) => bytes), ...gossip.own];
    const hasLeaked = published.some((bytes) => Buffer.from(bytes).includes(origin.marker));
    must(!hasLeaked, "a guest's owner or command stood in what it published");
  }),

  unobservable('GOSSIP-6', "count only its own members' adverts and ratings", 'it takes a third party'),
  recommended('GOSSIP-7', 'publish on change, at a bounded rate, and pass on the rest'),
];
