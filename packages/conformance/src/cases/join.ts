import { randomBytes } from 'node:crypto';
import { codecs, PROTOCOLS } from '@intertie/protocol';
import type { Peer } from '../peer.ts';
import { type Requirement, recommended, tested, unobservable } from '../requirement.ts';
import { must, Violation } from '../verdict.ts';
import { framed } from '../wire/frames.ts';
import { askToJoin } from '../wire/joining.ts';

const RELAY = { protocol: '/libp2p/circuit/relay/0.2.0/hop', reserve: Uint8Array.of(0x08, 0) };

function expectRefusal(peer: Peer, secret: string, what: string): Promise<void> {
  return peer.asStranger(async (stranger) => {
    const { kind } = await askToJoin(stranger, secret, peer.wait);
    must(kind === 'refused', `it welcomed a stranger with ${what}`);
  });
}

export const JOIN: Requirement[] = [
  tested('JOIN-1', 'welcome an invited site, also when it asks again', async ({ node, wait, options }) => {
    const reply = await askToJoin(node, options.invitation.secret, wait);
    if (reply.kind === 'refused') throw new Violation(`it refused the second request: ${reply.reason}`);
  }),

  tested('JOIN-2', 'refuse a secret that it did not issue', (peer) =>
    expectRefusal(peer, randomBytes(32).toString('hex'), 'a made-up secret'),
  ),

  tested('JOIN-3', 'refuse a secret that another key has used', (peer) =>
    expectRefusal(peer, peer.options.invitation.secret, "the suite's used secret"),
  ),

  tested('JOIN-4', 'give a stranger no hand-off, files or relay', (peer) =>
    peer.asStranger(async (stranger) => {
      const attempt = peer.ids.attempt();
      const requests = {
        [PROTOCOLS.files]: codecs.fileRequest.encode({ kind: 'tail', attempt, stream: 'stdout', offset: 0 }),
        [PROTOCOLS.handoff]: codecs.peerMessage.encode({ kind: 'hello', addresses: [] }),
        [RELAY.protocol]: RELAY.reserve,
      };
      for (const [protocol, request] of Object.entries(requests)) {
        await stranger.connect();
        const stream = await stranger.openStream(protocol).catch(() => undefined);
        if (stream?.status !== 'open') continue;
        let isAnswered = false;
        stream.addEventListener('message', () => {
          isAnswered = true;
        });
        stream.send(framed(request));
        await peer.wait.expect(
          `a reset of a stranger's ${protocol}`,
          () => isAnswered || stream.status !== 'open',
        );
        must(!isAnswered, `it answered a stranger on ${protocol}`);
      }
    }),
  ),

  unobservable('JOIN-5', 'refuse a secret that has expired or was revoked', 'it takes the administrator'),
  unobservable('JOIN-6', 'hang up on any key but the one that it meant to dial', 'it takes a third party'),
  recommended('JOIN-7', 'bound what strangers can cost it'),
];
