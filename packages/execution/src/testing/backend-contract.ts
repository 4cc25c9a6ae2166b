import { describe, expect, inject, test } from 'vitest';
import { bareImage, storeMounts, writable } from './mounts.ts';
import { FOREVER, guest, launch, REAL_KEY, STDIN, startBackend } from './site.ts';
import { ADA, readOutputs } from './traces.ts';

/**
 * What the core relies on in every back end. `makeSite` returns a site of two CPUs, with
 * `open(onUpdate)`, which starts its back end as a daemon's start does, `untilRunning(key)`, and
 * `leftovers()`, which lists what its tasks have left. It may have `untilReady(backend)` too.
 */
export function backendContract(name, makeSite) {
  describe(`the ${name} back end`, () => {
    test('runs a task once, however often it is submitted, and reports how it ended', async () => {
      const { backend, changes, expectEvents } = await startBackend(await makeSite());
      for (const _ of [1, 2]) backend.submit(launch('t', 'exit 3'));
      await expectEvents('t', 'placed', 'started', 'exit-code');
      expect(changes.at(-1).outcome.exitCode).toBe(3);
    });

    test('stays within its capacity, and shows only real gaps', async () => {
      const { backend, eventsOf, expectEvents } = await startBackend(await makeSite());
      expect(backend.capacity()).toMatchObject({ gaps: [{ cpus: 2 }], busyCpus: 0 });
      backend.submit(launch('first', FOREVER));
      backend.submit(launch('second', 'true'));
      await expectEvents('first', 'placed', 'started');
      expect([eventsOf('second'), backend.capacity()]).toMatchObject([
        ['placed'],
        { gaps: [], queueOpen: false },
      ]);
      await expect.poll(() => backend.capacity().busyCpus).toBe(2);
      backend.stop('first');
      await expectEvents('first', 'placed', 'started', 'cancelled');
      await expectEvents('second', 'placed', 'started', 'completed');
    });

    test('withdraws a waiting task, and not one that has started', async () => {
      const { backend, expectEvents } = await startBackend(await makeSite());
      backend.submit(launch('started', FOREVER));
      backend.submit(launch('waiting', 'true'));
      await expectEvents('started', 'placed', 'started');
      for (const key of ['started', 'waiting', 'waiting', 'unknown']) backend.withdraw(key);
      await expectEvents('waiting', 'placed', 'dropped');
      backend.stop('started');
      await expectEvents('started', 'placed', 'started', 'cancelled');
    });

    test("holds a guest's place until it is committed, and refuses one that cannot start in time", async () => {
      const { backend, eventsOf, expectEvents } = await startBackend(await makeSite());
      backend.reserve(guest('held', 'true'), 0);
      backend.reserve(guest('late', 'true'), 0);
      backend.commit('late');
      await expectEvents('late', 'dropped');
      await expectEvents('held', 'placed');
      expect(backend.capacity().gaps).toEqual([]);
      for (const _ of [1, 2]) backend.commit('held');
      await expectEvents('held', 'placed', 'started', 'completed');
      expect(eventsOf('late')).toEqual(['dropped']);
    });

    test('a task stopped as it starts ends once', async () => {
      const { backend, eventsOf } = await startBackend(await makeSite());
      backend.submit(launch('t', FOREVER));
      for (const _ of [1, 2]) backend.stop('t');
      await expect
        .poll(() => eventsOf('t').filter((step) => step === 'cancelled' || step === 'dropped'))
        .toHaveLength(1);
      await expect.poll(() => backend.capacity().gaps).toMatchObject([{ cpus: 2 }]);
    });

    test('collects outputs once their writers have finished, even those that hold no log', async () => {
      const { backend, changes, expectEvents } = await startBackend(await makeSite());
      const script = `exec >/dev/null 2>&1
        printf 12 | tee >(sleep 0.5; cat >piped)
        setsid -f sh -c 'sleep 1; printf 345 >detached'`;
      backend.submit(launch('t', '', { command: ['bash', '-c', script] }));
      await expectEvents('t', 'placed', 'started', 'completed');
      expect(changes.at(-1).outcome).toMatchObject({ detail: '', outputs: { bytes: 5 } });
    });

    test('ends a server that a task left running, which does not make it miss its time limit', async () => {
      const { backend, changes, expectEvents } = await startBackend(await makeSite());
      backend.submit(launch('t', `${FOREVER} &`, { timeLimitMs: 4_000 }));
      await expectEvents('t', 'placed', 'started', 'completed');
      expect(changes.at(-1).outcome.detail).toMatch('"sleep" still ran in the background');
    });

    test('ends a task at its time limit', async () => {
      const { backend, expectEvents } = await startBackend(await makeSite());
      backend.submit(launch('t', FOREVER, { timeLimitMs: 300 }));
      await expectEvents('t', 'placed', 'started', 'time-limit');
    });

    test.each(['time-limit', 'cancelled'])(
      'for %s, gives each process one SIGTERM and time to save, and keeps what they wrote',
      async (cause) => {
        const { backend, changes, expectEvents, readLog } = await startBackend(await makeSite());
        const saver = (name) =>
          `trap 'sleep 0.3 && printf ${name} >>${name}; exit 0' TERM; echo ${name}; ${FOREVER} & wait`;
        const script = `(${saver('child')}) & ${saver('main')}`;
        backend.submit(launch('t', script, cause === 'time-limit' ? { timeLimitMs: 3_000 } : {}));
        if (cause === 'cancelled') {
          await expect
            .poll(async () => (await readLog('t', 'stdout', 0)).length)
            .toBe('child\nmain\n'.length);
          backend.stop('t');
        }
        await expectEvents('t', 'placed', 'started', cause);
        expect(changes.at(-1).outcome.outputs).toMatchObject({ bytes: 'childmain'.length });
      },
    );

    test('limits each rank to as many threads as it has CPUs, unless its user says otherwise', async () => {
      const { backend, expectEvents } = await startBackend(await makeSite());
      const needs = { cpus: 2, ranks: 2, memoryBytes: 0, gpus: 0, tags: [] };
      backend.submit(launch('t', '[ "$(nproc) $GOMAXPROCS" = "1 7" ]', { needs, env: ['GOMAXPROCS=7'] }));
      await expectEvents('t', 'placed', 'started', 'completed');
    });

    test('starts ranks together, and ends them all with the code of the one that fails', async () => {
      const { backend, changes, expectEvents } = await startBackend(await makeSite());
      const script = `touch $INTERTIE_RANK-of-$INTERTIE_RANKS; [ $INTERTIE_RANK = 1 ] || ${FOREVER}
        until [ -e 0-of-2 ]; do sleep 0.05; done; exit 7`;
      backend.submit(
        launch('t', script, { needs: { cpus: 2, ranks: 2, memoryBytes: 0, gpus: 0, tags: [] } }),
      );
      await expectEvents('t', 'placed', 'started', 'exit-code');
      expect(changes.at(-1).outcome.exitCode).toBe(7);
    });

    test("leaves a user's variables alone, needs none of them for its ranks, and names the account", async () => {
      const { backend, expectEvents } = await startBackend(await makeSite());
      const env = ['rank=r', 'ends=e', 'code=c', 'IFS=012', 'TMPDIR=/no/such', 'PATH=/no/such'];
      const script = '[ "$rank$ends$code$TMPDIR$PATH" = rec/no/such/no/such ] && [ "$USER" = "$LOGNAME" ]';
      const needs = { cpus: 2, ranks: 2, memoryBytes: 0, gpus: 0, tags: [] };
      backend.submit(launch('t', '', { command: ['/bin/sh', '-uc', script], env, needs }));
      await expectEvents('t', 'placed', 'started', 'completed');
    });

    test("passes on an interactive task's stdin, to its end", async () => {
      const { backend, expectEvents } = await startBackend(await makeSite());
      backend.submit(launch('t', `[ "$(cat)" = ${STDIN} ]`, { interactive: true }));
      await expectEvents('t', 'placed', 'started', 'completed');
    });

    test('after a restart finds the running task, and keeps the others waiting or says that they never started', async () => {
      const site = await makeSite();
      const live = [launch('running', FOREVER), launch('waiting', 'true'), launch('unsubmitted', 'true')];
      const before = await startBackend(site);
      for (const each of live.slice(0, 2)) before.backend.submit(each);
      await site.untilRunning('running');
      before.close();

      const { backend, eventsOf, expectEvents } = await startBackend(site, live);
      const [running, waiting, unsubmitted] = live.map(({ key }) => eventsOf(key).join());
      expect([running, unsubmitted, backend.capacity().gaps]).toEqual(['started', 'dropped', []]);
      expect(['dropped', 'placed']).toContain(waiting);
      backend.stop('running');
      await expectEvents('running', 'started', 'cancelled');
      await expectEvents(
        'waiting',
        ...(waiting === 'placed' ? ['placed', 'started', 'completed'] : ['dropped']),
      );
    });

    test('after a restart reports a task that ended and was not forgotten', async () => {
      const site = await makeSite();
      const task = launch('t', 'exit 3');
      const before = await startBackend(site);
      before.backend.submit(task);
      await before.expectEvents('t', 'placed', 'started', 'exit-code');
      before.close();
      const { backend, expectEvents } = await startBackend(site, [task]);
      await expectEvents('t', 'started', 'exit-code');
      backend.forget('t');
      await expect.poll(site.leftovers).toEqual([]);
    });

    test('after a restart ends and removes a task that the gateway does not know', async () => {
      const site = await makeSite();
      const before = await startBackend(site);
      before.backend.submit(launch(REAL_KEY, FOREVER));
      await site.untilRunning(REAL_KEY);
      before.close();
      const { changes } = await startBackend(site);
      await expect.poll(site.leftovers).toEqual([]);
      expect(changes).toEqual([]);
    });
  });
}

/** What a back end with a sandbox must do besides. Its site has `blobStores` too. */
export function mountsContract(name, makeSite) {
  describe.runIf(inject('sandboxed') && inject('imageTools'))(`the ${name} back end with mounts`, () => {
    /** Submits a script to the shell of an image that has only /busybox. */
    async function startInImage(script, more) {
      const site = await makeSite();
      const started = await startBackend(site);
      const task = launch('t', '', { command: ['/busybox', 'sh', '-c', script], ...more });
      const trees = { '/': bareImage(), '/scratch/genome': 'ACGT' };
      const mounts = await storeMounts(site.blobStores.inputs(task.supplier), trees);
      started.backend.submit({ ...task, mounts });
      return started;
    }

    test('runs ranks in an image with no shell, and gives the first its stdin', async () => {
      const script = '/busybox cat /scratch/genome - >$INTERTIE_RANK; [ ! -e /usr ]';
      const needs = { cpus: 2, ranks: 2, memoryBytes: 0, gpus: 0, tags: [] };
      const { changes, expectEvents } = await startInImage(script, { needs, interactive: true });
      await expectEvents('t', 'placed', 'started', 'completed');
      expect(changes.at(-1).outcome.outputs).toMatchObject({ bytes: `ACGT${STDIN}ACGT`.length });
    });

    test('gives a task in an image SIGTERM and time to save when it is cancelled', async () => {
      const script = `trap 'printf saved >state; exit 0' TERM; echo; /busybox ${FOREVER} & wait`;
      const { backend, changes, expectEvents, readLog } = await startInImage(script);
      await expect.poll(async () => (await readLog('t', 'stdout', 0)).length).toBe(1);
      backend.stop('t');
      await expectEvents('t', 'placed', 'started', 'cancelled');
      expect(changes.at(-1).outcome.outputs).toMatchObject({ bytes: 'saved'.length });
    });

    test('ends a task in an image at its time limit', async () => {
      const { expectEvents } = await startInImage(`/busybox ${FOREVER}`, { timeLimitMs: 300 });
      await expectEvents('t', 'placed', 'started', 'time-limit');
    });
  });
}

/** What a back end that traces must do besides. Its site has `blobStores`, and `resultsOf(key)` gives a blob store. */
export function tracingContract(name, makeSite) {
  describe.runIf(inject('sandboxed') && inject('tracing'))(`the ${name} back end with a traced task`, () => {
    async function startCopy(script, more) {
      const site = await makeSite();
      const started = await startBackend(site);
      const task = launch('t', script, { traced: ADA, ...more });
      const trees = { '/home/ada': writable({ input: 'ACGT' }) };
      started.backend.submit({
        ...task,
        mounts: await storeMounts(site.blobStores.inputs(task.supplier), trees),
      });
      const outputs = () => readOutputs(site.resultsOf('t'), started.changes.at(-1).outcome.outputs);
      return { ...started, outputs };
    }
    const readOfInput = expect.objectContaining({ kind: 'read', path: '/home/ada/input' });

    test('returns what it read, wrote and removed', async () => {
      const { expectEvents, outputs } = await startCopy('cd; { cat input; id -un; } >output; rm input');
      await expectEvents('t', 'placed', 'started', 'completed');
      const { trace, texts } = outputs();
      expect(texts).toEqual({ '/home/ada/output': 'ACGTada\n' });
      expect(trace).toMatchObject({ removed: ['/home/ada/input'], incomplete: false });
      expect(trace.accesses).toContainEqual(readOfInput);
    });

    test('gives it SIGTERM when it is cancelled, and returns its trace so far', async () => {
      // A child that is just being started can miss the signal, and would keep the task until it is killed.
      const script = `trap 'cat ~/input; kill -s KILL $!; exit 0' TERM; ${FOREVER} & echo; wait`;
      const { backend, expectEvents, readLog, outputs } = await startCopy(script);
      await expect.poll(async () => (await readLog('t', 'stdout', 0)).length).toBe(1);
      backend.stop('t');
      await expectEvents('t', 'placed', 'started', 'cancelled');
      expect(outputs().trace).toMatchObject({
        incomplete: true,
        accesses: expect.arrayContaining([readOfInput]),
      });
    });

    test('ends it at its time limit', async () => {
      const { expectEvents, outputs } = await startCopy(FOREVER, { timeLimitMs: 1_000 });
      await expectEvents('t', 'placed', 'started', 'time-limit');
      expect(outputs().trace.incomplete).toBe(true);
    });
  });
}
