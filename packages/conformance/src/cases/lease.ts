import type { Peer } from '../peer.ts';
import { type Requirement, recommended, tested } from '../requirement.ts';
import type { Guest } from '../roles/origin-role.ts';
import { assume, given, must } from '../verdict.ts';
import { seconds } from '../waiter.ts';
import { nonce } from '../wire/tampering.ts';
import { describeState } from '../wire/transcript.ts';

const LEASE_MS = 1_500;
const RENEWALS_PER_LEASE = 5;
/** An origin must renew a lease before this fraction of it has passed, and may not give up on the task sooner. */
const RENEW_BY_FRACTION = 4 / 5;
const RENEWAL_MS = LEASE_MS / RENEWALS_PER_LEASE;
/** A gateway's timers may run late, and it may check its leases only now and then. */
const GRACE_MS = 3 * LEASE_MS;

/** Places a committed task that cannot start until `server.resume()` lets the gateway fetch its input. */
async function placeWithoutInput({ origin, server }: Peer): Promise<Guest> {
  server.withhold();
  const inputs = server.addSet({ late: nonce() });
  return origin.place('true', { leaseMs: LEASE_MS, work: { inputs } });
}

function assumeShortLease({ wait }: Peer, leaseMs: number): void {
  assume(
    leaseMs <= wait.timeoutMs,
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
      const state = await origin.waitForState(guest, ['declined', 'ended'], GRACE_MS);
      assume(state.kind === 'declined', 'it ran the task with no commit');
    },
  ),

  tested('LEASE-2', 'not start a guest whose origin has fallen silent', async (peer) => {
    const { origin, server, transcript, wait } = peer;
    const guest = await placeWithoutInput(peer);
    await wait.within(GRACE_MS, () =>
      transcript.statesOf(guest.attempt).some(({ kind }) => kind === 'declined'),
    );
    server.resume();
    const state = await origin.waitForState(guest, ['declined', 'running', 'ended']);
    must(state.kind === 'declined', `it reported ${describeState(state)}, after three leases of silence`);
  }),

  tested('LEASE-3', 'renew a lease on each commit, and answer it', async (peer) => {
    const { origin, server, wait } = peer;
    const guest = await placeWithoutInput(peer);
    let renewedAtMs = performance.now();
    for (let renewal = 0; renewal <= RENEWALS_PER_LEASE + 1; renewal++) {
      const askedAtMs = performance.now();
      const state = await origin.ask('commit', guest);
      if (state.kind === 'declined')
        assume(performance.now() - renewedAtMs < 3 * RENEWAL_MS, 'this machine or the network was too slow');
      must(state.kind === 'accepted', `it answered renewal ${renewal + 1} with ${describeState(state)}`);
      renewedAtMs = askedAtMs;
      await wait.pause(RENEWAL_MS);
    }
    server.resume();
  }),

  tested('LEASE-4', 'let a running guest finish after its lease', async ({ origin }) => {
    const guest = await origin.start('sleep 2', { leaseMs: LEASE_MS });
    await origin.expectEnd(guest, 'completed');
  }),

  tested('LEASE-5', 'renew the lease of an attempt that has not started', async (peer) => {
    const { host, transcript, wait } = peer;
    const { attempt, leaseMs } = (await host.submitAndAccept()).offered;
    assumeShortLease(peer, leaseMs);
    const from = transcript.end;
    const withinMs = leaseMs * RENEW_BY_FRACTION;
    await wait.expect('a repeated commit', () => transcript.hasOrder('commit', attempt, from), withinMs);
  }),

  tested('LEASE-6', 'place a task again once its lease has run out, and no sooner', async (peer) => {
    const { host, wait } = peer;
    const { offered } = await host.submit();
    const { leaseMs } = offered;
    const acceptedAtMs = performance.now();
    await given(host.accept(offered));
    assumeShortLease(peer, leaseMs);
    // The suite goes on advertising, so that the task has somewhere to go, but never names the attempt.
    for (const endMs = acceptedAtMs + 2 * leaseMs + wait.timeoutMs; !host.offers[1]; host.advertiseGap()) {
      must(performance.now() < endMs, 'it did not offer the task again, after two leases of silence');
      await wait.within(RENEWAL_MS, () => host.offers[1]);
    }
    const silenceMs = performance.now() - acceptedAtMs;
    must(
      silenceMs >= leaseMs * RENEW_BY_FRACTION,
      `it offered the task again after ${seconds(silenceMs)} of a lease of ${seconds(leaseMs)}`,
    );
  }),

  recommended('LEASE-7', 'take the first result, even from an attempt that it had given up'),
  recommended('LEASE-8', 'grant a full lease after a restart or a pause'),
];
