import { isNewer, type Version } from '@intertie/protocol';
import type { Peer } from '../peer.ts';
import { type Requirement, tested, testedLast, unobservable } from '../requirement.ts';
import { OUTPUT, type Submission } from '../roles/submission.ts';
import { assume, given, must } from '../verdict.ts';
import { isSameAttempt } from '../wire/ids.ts';
import { nonce } from '../wire/tampering.ts';

async function expectOutput({ wait }: Peer, job: Submission, text: string): Promise<void> {
  await wait.expect('the job to end', () => job.hasEnded);
  const output = job.output();
  must(output === text, output === undefined ? 'its user got no output' : 'its user got the wrong output');
}

export const ORIGIN: Requirement[] = [
  testedLast('ORIGIN-1', 'offer attempts in rising order', ({ transcript }) => {
    const seen = new Set<string>();
    let highest: Version | undefined;
    for (const { attempt } of transcript.ofKind('offer').flatMap(({ tasks }) => tasks)) {
      const [key, version] = [JSON.stringify(attempt), { epoch: attempt.epoch, sequence: attempt.serial }];
      if (seen.has(key)) continue;
      must(isNewer(version, highest), `it offered serial ${attempt.serial} after ${highest?.sequence}`);
      seen.add(key);
      highest = version;
    }
    assume(seen.size > 1, 'it made fewer than two offers');
  }),

  tested('ORIGIN-2', 'fetch a result, and only then release it', async (peer) => {
    const { host, server, transcript, link, wait } = peer;
    const { job, offered } = await host.submitAndAccept();
    const text = nonce();
    const outputs = server.addSet({ [OUTPUT]: text });
    const isReleased = (): boolean => transcript.hasOrder('release', offered.attempt);
    server.withhold();
    host.succeed(offered, outputs);
    await given(link.settle());
    must(!isReleased(), 'it released a result whose files it did not have');
    server.resume();
    await wait.expect('a release', isReleased);
    await expectOutput(peer, job, text);
  }),

  tested('ORIGIN-3', 'release an attempt that it does not know', async ({ host, ids, transcript, wait }) => {
    // The epoch is an old one, or the gateway would conclude that it has been rolled back.
    const attempt = { ...ids.attempt(), epoch: 1 };
    host.report(attempt, { kind: 'running' });
    await wait.expect('a release', () => transcript.hasOrder('release', attempt));
  }),

  tested('ORIGIN-4', 'place a declined task again, as a new attempt', async ({ host }) => {
    const { offered } = await host.submit();
    host.report(offered.attempt, { kind: 'declined', reason: 'busy' });
    const { attempt } = await host.secondOffer();
    must(!isSameAttempt(attempt, offered.attempt), 'it offered the declined attempt again');
  }),

  tested('ORIGIN-5', 'keep one result, whatever is repeated, stale or out of order', async (peer) => {
    const { host, server, link } = peer;
    const { job, offered: declined } = await host.submit();
    host.report(declined.attempt, { kind: 'declined', reason: 'busy' });
    const live = await given(host.secondOffer());
    await given(host.accept(live));
    host.succeed(declined, server.addSet({ [OUTPUT]: nonce() }));
    await given(link.settle());

    const text = nonce();
    const outputs = server.addSet({ [OUTPUT]: text });
    host.succeed(live, outputs);
    host.report(live.attempt, { kind: 'running' });
    host.succeed(live, outputs);
    await expectOutput(peer, job, text);
    must(host.offers.length === 2, 'it offered a task again that had succeeded');
  }),

  tested(
    'ORIGIN-6',
    'stop or release the tasks of a cancelled job',
    async ({ host, link, transcript, wait }) => {
      const { job, offered } = await host.submitAndAccept();
      const { attempt } = offered;
      host.report(attempt, { kind: 'running' });
      await given(link.settle());
      job.cancel();
      await wait.expect(
        'a stop or a release, after SIGINT to the command that submits',
        () => transcript.hasOrder('stop', attempt) || transcript.hasOrder('release', attempt),
      );
      host.report(attempt, { kind: 'ended', cause: 'cancelled', detail: '', runtimeMs: 1 });
    },
  ),

  tested(
    'ORIGIN-7',
    'ask after its attempts when a link comes up',
    async ({ host, link, transcript, wait }) => {
      const { attempt } = (await host.submitAndAccept()).offered;
      host.report(attempt, { kind: 'running' });
      await given(link.sync());
      const from = await given(link.reconnect());
      await wait.expect('a commit', () => transcript.hasOrder('commit', attempt, from));
    },
  ),

  tested(
    'ORIGIN-8',
    'make no offer to a site whose terms say that it is draining',
    async ({ host, link }) => {
      await host.declineAsBusy();
      host.sendTerms(true);
      host.advertiseGap();
      await given(link.settle());
      must(host.offers.length === 1, 'it offered a task to a draining site');
      host.sendTerms(false);
      await given(host.secondOffer());
    },
  ),

  unobservable(
    'ORIGIN-9',
    'store an attempt, and withdraw the task at home, before it commits',
    'it takes a crash',
  ),
  unobservable(
    'ORIGIN-10',
    'place an at-most-once task again only if it never started',
    'an offer does not say which are',
  ),
];
