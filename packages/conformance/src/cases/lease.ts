import type { Peer } from '../peer.ts';
import { advised, type Requirement, tested } from '../requirement.ts';
import type { Guest } from '../roles/as-origin.ts';
import { given, must, needs } from '../verdict.ts';
import { seconds } from '../waiter.ts';
import { nonce } from '../wire/tampering.ts';
import { describeState } from '../wire/transcript.ts';

const LEASE_MS = 1_500;
const BEATS = { perLease: 5, ofPatience: 4 };
const BEAT_MS = LEASE_MS / BEATS.perLease;
/** A gateway's timers may run late, and it counts from its next beat. */
const GRACE_MS = 3 * LEASE_MS;

/** Committed, and unable to start until the suite lets it have its input. */
async function heldBack({ origin, server }: Peer): Promise<Guest> {
  server.withhold();
  const inputs = server.addSet({ late: nonce() });
  return origin.place('true', { leaseMs: LEASE_MS, work: { inputs } });
}

function needsShortLease({ wait }: Peer, leaseMs: number): void {
  needs(
    leaseMs <= wait.patienceMs,
    `its lease of ${seconds(leaseMs)} is too long to wait for: shorten it, or raise --timeout`,
  );
}

export const LEASE: Requirement[] = [
  tested(
    'LEASE-1',
    'give up a reservation that is not committed within a lease',
    async ({ origin, wait }) => {
      const guest = await origin.reserve('true', { leaseMs: LEASE_MS });
      await wait.pause(LEASE_MS);
      const state = await origin.reaches(guest, ['declined', 'ended'], GRACE_MS);
      needs(state.kind === 'declined', 'it ran the task with no commit');
    },
  ),

  tested('LEASE-2', 'not start a guest whose origin has fallen silent', async (peer) => {
    const { origin, server, transcript, wait } = peer;
    const guest = await heldBack(peer);
    await wait.within(GRACE_MS, () =>
      transcript.statesOf(guest.attempt).some(({ kind }) => kind === 'declined'),
    );
    server.resume();
    const state = await origin.reaches(guest, ['declined', 'running', 'ended']);
    must(state.kind === 'declined', `it reported ${describeState(state)}, after three leases of silence`);
  }),

  tested('LEASE-3', 'renew a lease on each commit, and answer it', async (peer) => {
    const { origin, server, wait } = peer;
    const guest = await heldBack(peer);
    let renewedAtMs = performance.now();
    for (let beat = 0; beat <= BEATS.perLease + 1; beat++) {
      const askedAtMs = performance.now();
      const state = await origin.ask('commit', guest);
      if (state.kind === 'declined')
        needs(performance.now() - renewedAtMs < 3 * BEAT_MS, 'this machine or the network was too slow');
      must(state.kind === 'accepted', `it answered renewal ${beat + 1} with ${describeState(state)}`);
      renewedAtMs = askedAtMs;
      await wait.pause(BEAT_MS);
    }
    server.resume();
  }),

  tested('LEASE-4', 'let a running guest finish after its lease', async ({ origin }) => {
    const guest = await origin.start('sleep 2', { leaseMs: LEASE_MS });
    await origin.expectEnd(guest, 'completed');
  }),

  tested('LEASE-5', 'renew the lease of an attempt that has not started', async (peer) => {
    const { host, transcript, wait } = peer;
    const { attempt, leaseMs } = (await host.take()).offered;
    needsShortLease(peer, leaseMs);
    const from = transcript.end;
    const withinMs = (leaseMs * BEATS.ofPatience) / BEATS.perLease;
    await wait.expect('a repeated commit', () => transcript.hasOrder('commit', attempt, from), withinMs);
  }),

  tested('LEASE-6', 'place a task again once its lease has run out, and no sooner', async (peer) => {
    const { host, wait } = peer;
    const { offered } = await host.submit();
    const { leaseMs } = offered;
    const spokeAtMs = performance.now();
    await given(host.accept(offered));
    needsShortLease(peer, leaseMs);
    // The suite goes on advertising, so that the task has somewhere to go, but never names the attempt.
    for (const endMs = spokeAtMs + 2 * leaseMs + wait.patienceMs; !host.offers[1]; host.showRoom()) {
      must(performance.now() < endMs, 'it did not offer the task again, after two leases of silence');
      await wait.within(BEAT_MS, () => host.offers[1]);
    }
    const silenceMs = performance.now() - spokeAtMs;
    must(
      silenceMs >= (leaseMs * BEATS.ofPatience) / BEATS.perLease,
      `it offered the task again after ${seconds(silenceMs)} of a lease of ${seconds(leaseMs)}`,
    );
  }),

  advised('LEASE-7', 'take the first result, even from an attempt that it had given up'),
  advised('LEASE-8', 'grant a full lease after a restart or a pause'),
];
