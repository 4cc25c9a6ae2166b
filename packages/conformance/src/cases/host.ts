import { isDeepStrictEqual } from 'node:util';
import { type Requirement, tested, testedLast, unobservable } from '../requirement.ts';
import { SLEEP } from '../roles/origin-role.ts';
import { assume, given, must } from '../verdict.ts';
import type { State } from '../wire/link.ts';
import { nonce } from '../wire/tampering.ts';
import { describeState } from '../wire/transcript.ts';

/** No two runs of this script have the same log. */
const PRINT_RANDOM = 'od -N16 -tx /dev/urandom';
const ASK_AGAIN_MS = 50;

function expectKind(state: State, kind: State['kind'], what: string): void {
  must(state.kind === kind, `it answered ${what} with ${describeState(state)}`);
}

export const HOST: Requirement[] = [
  tested('HOST-1', 'answer every task of an offer', async ({ origin, link, transcript, wait }) => {
    const first = origin.draft('true', { task: { committed: false } });
    const second = origin.draft('true', {
      task: { committed: false },
      of: { job: first.attempt.job, task: 1 },
    });
    link.send({ ...first.offer, tasks: [...first.offer.tasks, ...second.offer.tasks] });
    for (const { attempt } of [first, second])
      await wait.expect(`an answer for task ${attempt.task} of two`, () => transcript.statesOf(attempt)[0]);
  }),

  tested('HOST-2', 'not start a task before its commit', async ({ origin, link, transcript }) => {
    const { attempt } = await origin.reserve('true');
    await given(link.settle());
    const early = transcript.statesOf(attempt).find(({ kind }) => kind !== 'reserved' && kind !== 'declined');
    must(!early, `it reported ${early && describeState(early)} of a task that was never committed`);
  }),

  tested('HOST-3', 'run a committed task, and report its start and its end', async ({ origin }) => {
    const reserved = await origin.reserve('true');
    origin.order('commit', reserved);
    const { exitCode } = await origin.expectEnd(reserved, 'completed');
    must(exitCode === 0, `it reported success with the exit code ${exitCode}`);
    await origin.waitForState(await origin.place(SLEEP), ['running']);
  }),

  tested('HOST-4', 'decline a task whose needs it cannot meet', async ({ origin }) => {
    const unmet = { cpus: 1, memoryBytes: 0, gpus: 0, tags: [`absent-${nonce()}`] };
    const guest = origin.draft('true', { work: { needs: unmet }, task: { committed: false } });
    expectKind(await given(origin.offer(guest)), 'declined', 'an offer that needs a made-up tag');
  }),

  tested('HOST-5', 'answer a repeated offer or commit, and not run the task again', async ({ origin }) => {
    const guest = await given(origin.complete(PRINT_RANDOM));
    for (const repeat of [() => origin.offer(guest), () => origin.ask('commit', guest)]) {
      const state = await repeat();
      expectKind(state, 'ended', 'a repeat, after the end,');
      must(isDeepStrictEqual(state, guest.outcome), 'it reported two different outcomes of one attempt');
    }
  }),

  tested('HOST-6', 'decline a commit or a stop for an attempt that it does not hold', async ({ origin }) => {
    for (const order of ['commit', 'stop'] as const)
      expectKind(await origin.ask(order, origin.draft('true')), 'declined', `a ${order} with no offer`);
  }),

  tested('HOST-7', 'decline an offer that comes late or out of order', async ({ origin, ids }) => {
    // A first task shows that the gateway has room, so that a refusal below is for the right reason.
    await given(origin.complete('true'));
    const options = { task: { committed: false } };
    const [skipped, overtaken] = [origin.draft('true', options), origin.draft('true', options)];
    await given(origin.ask('stop', overtaken));
    expectKind(await origin.offer(overtaken), 'declined', 'an offer that came after its own stop');
    expectKind(await origin.offer(skipped), 'declined', 'an offer with a lower serial');
    const { epoch, ...rest } = ids.attempt();
    const old = origin.draft('true', { task: { committed: false, attempt: { ...rest, epoch: epoch - 1 } } });
    expectKind(await origin.offer(old), 'declined', 'an offer from an earlier epoch');
  }),

  tested('HOST-8', 'end a task on a stop, and report that', async ({ origin }) => {
    const guest = await origin.start(SLEEP);
    origin.order('stop', guest);
    await origin.expectEnd(guest, 'cancelled');
  }),

  tested('HOST-9', 'not let an order for an old attempt touch a newer one', async ({ origin, link }) => {
    const old = await given(origin.complete('true'));
    const newer = await origin.start(SLEEP, { of: old.attempt });
    origin.order('stop', old);
    origin.order('release', old);
    await given(link.settle());
    expectKind(await given(origin.ask('commit', newer)), 'running', "the newer attempt's commit");
  }),

  tested('HOST-10', 'end and forget a task on a release', async ({ origin, wait }) => {
    const ended = await given(origin.complete('true'));
    origin.order('release', ended);
    expectKind(await origin.ask('commit', ended), 'declined', 'a commit after the release');

    const running = await origin.start(SLEEP);
    origin.order('release', running);
    const endMs = performance.now() + wait.timeoutMs;
    while ((await origin.ask('commit', running)).kind !== 'declined') {
      must(performance.now() < endMs, 'it still holds a running task that was released');
      await wait.pause(ASK_AGAIN_MS);
    }
  }),

  tested(
    'HOST-11',
    'report its guests again when a link comes up',
    async ({ origin, link, transcript, wait }) => {
      const { attempt } = await given(origin.complete('true'));
      const from = await given(link.reconnect());
      const state = await wait.expect(
        'a report of the unreleased result',
        () => transcript.statesOf(attempt, from)[0],
      );
      expectKind(state, 'ended', 'a new link');
    },
  ),

  testedLast('HOST-12', 'never take up an attempt that it has declined', ({ transcript }) => {
    const declined = new Set<string>();
    for (const { attempt, state } of transcript.statuses()) {
      const key = `${attempt.epoch}-${attempt.serial}`;
      if (state.kind === 'declined') declined.add(key);
      else must(!declined.has(key), `it reported ${describeState(state)} of an attempt that it had declined`);
    }
    assume(declined.size > 0, 'it declined nothing');
  }),

  unobservable('HOST-13', 'store guests, results and marks before it speaks of them', 'it takes a crash'),
  unobservable('HOST-14', 'not pass a guest on to another site', 'it takes a third party'),

  tested('HOST-15', 'decline a task that needs a level which it does not advertise', async (peer) => {
    const { origin, transcript } = peer;
    const nodes = transcript.ofKind('advert').at(-1)?.profile.nodeClasses ?? [];
    assume(
      nodes.some(({ cpuLevel, libc }) => cpuLevel ?? libc),
      'it advertises no level and no C library',
    );
    const needs = { cpus: 1, memoryBytes: 0, gpus: 0, tags: [], cpuLevel: 'x86-64-v99' };
    const guest = origin.draft('true', { work: { needs }, task: { committed: false } });
    expectKind(await given(origin.offer(guest)), 'declined', 'an offer that needs a made-up level');
  }),

  unobservable('HOST-16', 'keep a tag from the members that may not use it', 'it takes a third party'),

  tested(
    'HOST-17',
    'decline a task that needs a system or a CPU model which it does not advertise',
    async (peer) => {
      const { origin, transcript } = peer;
      const features = transcript.ofKind('advert').at(-1)?.profile.features;
      assume(features?.includes('tracing') === true, 'it does not advertise tracing');
      for (const need of [{ system: 'made-up' }, { cpuModel: 'made-up' }]) {
        const needs = { cpus: 1, memoryBytes: 0, gpus: 0, tags: [], ...need };
        const guest = origin.draft('true', { work: { needs }, task: { committed: false } });
        expectKind(
          await given(origin.offer(guest)),
          'declined',
          'an offer that needs a made-up system or CPU',
        );
      }
    },
  ),
];
