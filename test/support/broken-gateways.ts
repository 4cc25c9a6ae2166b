// Faults to plant in a real daemon that runs in the test's own process. Each lasts until the mocks are restored.
import { writeFile } from 'node:fs/promises';
import { vi } from 'vitest';
import { GuestTable } from '../../packages/core/src/attempts/guest-table.ts';
import { Outbox } from '../../packages/core/src/attempts/outbox.ts';
import { Cancellation } from '../../packages/core/src/handoff/cancellation.ts';
import { Host } from '../../packages/core/src/handoff/host.ts';
import { Origin } from '../../packages/core/src/handoff/origin.ts';
import { TermsPublisher } from '../../packages/core/src/handoff/terms-publisher.ts';
import { Invitations } from '../../packages/core/src/joining/invitations.ts';
import { FileAccess } from '../../packages/core/src/queries/file-access.ts';
import { PeerTable } from '../../packages/core/src/sites/peer-table.ts';
import { Network } from '../../packages/daemon/src/network/network.ts';
import { BlobStore } from '../../packages/files/src/blobs/blob-store.ts';
import { codecs, MalformedError, UnknownKindError } from '../../packages/protocol/src/index.ts';
import * as signatures from '../../packages/protocol/src/signatures.ts';

/** `broken` is given the real method, bound, and then the arguments. */
function replace(owner, method, broken) {
  const real = owner[method];
  vi.spyOn(owner, method).mockImplementation(function (...args) {
    return broken.call(this, real.bind(this), ...args);
  });
}

function mistake(Actual, Taken) {
  replace(codecs.peerMessage, 'decode', (decode, bytes) => {
    try {
      return decode(bytes);
    } catch (error) {
      throw error.constructor === Actual ? new Taken(error.message) : error;
    }
  });
}

/** What the gateway does wrong, the requirements that it must fail, and how it is made to. */
export const BROKEN_GATEWAYS = [
  [
    'reads on after a malformed frame',
    ['FRAME-4', 'FRAME-5'],
    () => mistake(MalformedError, UnknownKindError),
  ],
  ['resets on a message of a newer kind', ['VERSION-2'], () => mistake(UnknownKindError, MalformedError)],
  [
    'lets any key use a spent invitation',
    ['JOIN-3'],
    () =>
      replace(Invitations.prototype, 'redeem', (redeem, ...args) => {
        const reply = redeem(...args);
        return reply.reason?.includes('has been used') ? { kind: 'welcome', name: 'broken' } : reply;
      }),
  ],
  ['tells nobody its terms', ['LINK-2'], () => replace(TermsPublisher.prototype, 'greet', () => undefined)],
  [
    'checks no signature',
    ['GOSSIP-3'],
    () => replace(signatures, 'verifyGossip', (open, kind, bytes) => open(kind, bytes, () => true)),
  ],
  [
    'believes replayed adverts',
    ['GOSSIP-4'],
    () =>
      replace(PeerTable.prototype, 'onAdvert', function (hear, site, advert) {
        Object.assign(this.get(site), { advertVersion: undefined, load: undefined });
        return hear(site, advert);
      }),
  ],
  [
    'starts tasks with no commit',
    ['HOST-2'],
    () =>
      replace(Host.prototype, 'onOffer', (onOffer, origin, offer) =>
        onOffer(origin, { ...offer, tasks: offer.tasks.map((task) => ({ ...task, committed: true })) }),
      ),
  ],
  ['keeps no tombstones', ['HOST-7', 'HOST-12'], () => replace(GuestTable.prototype, 'mark', () => true)],
  [
    'stops every attempt of a task',
    ['HOST-9'],
    () =>
      replace(Host.prototype, 'onOrder', function (onOrder, origin, order, attempt) {
        onOrder(origin, order, attempt);
        for (const { attempt: other } of this.guests.ofOrigin(origin).guests)
          if (order === 'stop' && other.job === attempt.job && other.serial > attempt.serial)
            onOrder(origin, order, other);
      }),
  ],
  [
    'hides exit codes',
    ['TASK-2'],
    () =>
      replace(Outbox.prototype, 'report', (report, origin, attempt, state) =>
        report(origin, attempt, state.exitCode ? { ...state, exitCode: 1 } : state),
      ),
  ],
  [
    'checks no hash',
    ['FILE-2', 'FILE-9'],
    () =>
      replace(BlobStore.prototype, 'resume', async function (_, { hash }, _offset, chunks) {
        await this.sync();
        await writeFile(this.pathOf(hash), chunks);
      }),
  ],
];

/** The same, but slower to find out. */
export const MORE_BROKEN_GATEWAYS = [
  [
    'signs with nothing',
    ['GOSSIP-1'],
    () =>
      replace(signatures, 'signGossip', (seal, gossip, { site }) =>
        seal(gossip, { site, sign: () => new Uint8Array(64) }),
      ),
  ],
  [
    'offers to a draining site',
    ['ORIGIN-8'],
    () =>
      replace(PeerTable.prototype, 'onTerms', (hear, site, terms) =>
        hear(site, { ...terms, draining: false }),
      ),
  ],
  [
    "takes a stale attempt's result for the live one's",
    ['ORIGIN-5'],
    () =>
      replace(Origin.prototype, 'onStatus', function (onStatus, host, { attempt, state }) {
        const live = [...this.attempts.at(host).entries].find(({ task }) => task.job === attempt.job);
        onStatus(host, { attempt: live?.attempt.id ?? attempt, state });
      }),
  ],
  [
    'lets no lease run out at the host',
    ['LEASE-1', 'LEASE-2'],
    () =>
      replace(Host.prototype, 'onOffer', (onOffer, origin, offer) =>
        onOffer(origin, { ...offer, leaseMs: 600_000 }),
      ),
  ],
  [
    "serves a guest's results for any attempt",
    ['FILE-6'],
    () =>
      replace(FileAccess.prototype, 'grants', function (grants, peer, named) {
        const held = [...this.guests.all()].map(({ attempt }) => attempt);
        return [named, ...held].flatMap((attempt) => grants(peer, attempt));
      }),
  ],
  [
    'ignores a release',
    ['HOST-10'],
    () =>
      replace(
        Host.prototype,
        'onOrder',
        (onOrder, origin, order, attempt) => order === 'release' || onOrder(origin, order, attempt),
      ),
  ],
  [
    'promises a longer lease than it grants',
    ['LEASE-6'],
    () =>
      replace(Network.prototype, 'send', (send, to, message) =>
        send(to, message.kind === 'offer' ? { ...message, leaseMs: 5 * message.leaseMs } : message),
      ),
  ],
  [
    'tells no host of a cancel',
    ['ORIGIN-6'],
    () => replace(Cancellation.prototype, 'cancel', () => undefined),
  ],
];
