import { describe, expect, onTestFinished, test } from 'vitest';

/**
 * What the core relies on in every back end. `makeSite` returns a site of two CPUs, with
 * `open(onUpdate)`, which starts its back end as a daemon's start does, `untilRunning(key)`, and
 * `leftovers()`, which lists what its tasks have left.
 */
export function backendContract(name, makeSite) {
  const launch = (key, script, more = {}) => ({
    key,
    guest: false,
    command: ['sh', '-c', script],
    env: ['A=1'],
    needs: { cpus: 2, memoryBytes: 0, gpus: 0, tags: [] },
    expectedMs: 1000,
    supplier: { kind: 'user', name: 'ada' },
    inputs: [],
    outputs: [],
    ...more,
  });
  const guest = (key, script) => launch(key, script, { guest: true });
  const FOREVER = 'sleep 600';

  async function opened(site, live = []) {
    const changes = [];
    let updates = 0;
    const { backend, close } = await site.open((update) => {
      changes.push(...update.changes);
      updates++;
    });
    onTestFinished(close);
    backend.recover(live, []);
    await expect.poll(() => updates).toBeGreaterThan(0);
    const story = (key) =>
      changes.filter((change) => change.key === key).map(({ kind, outcome }) => outcome?.cause ?? kind);
    const expectStory = (key, ...expected) => expect.poll(() => story(key)).toEqual(expected);
    return { backend, close, changes, story, expectStory };
  }

  describe(`the ${name} back end`, () => {
    test('runs a task once, however often it is submitted, and reports how it ended', async () => {
      const { backend, changes, expectStory } = await opened(await makeSite());
      for (const _ of [1, 2]) backend.submit(launch('t', 'exit 3'));
      await expectStory('t', 'placed', 'started', 'exit-code');
      expect(changes.at(-1).outcome.exitCode).toBe(3);
    });

    test('stays within its capacity, and shows only real gaps', async () => {
      const { backend, story, expectStory } = await opened(await makeSite());
      expect(backend.capacity()).toMatchObject({ gaps: [{ cpus: 2 }], queueOpen: true });
      backend.submit(launch('first', FOREVER));
      backend.submit(launch('second', 'true'));
      await expectStory('first', 'placed', 'started');
      expect([story('second'), backend.capacity()]).toMatchObject([
        ['placed'],
        { gaps: [], queueOpen: false },
      ]);
      backend.stop('first');
      await expectStory('first', 'placed', 'started', 'cancelled');
      await expectStory('second', 'placed', 'started', 'completed');
    });

    test('withdraws a waiting task, and not one that has started', async () => {
      const { backend, expectStory } = await opened(await makeSite());
      backend.submit(launch('started', FOREVER));
      backend.submit(launch('waiting', 'true'));
      await expectStory('started', 'placed', 'started');
      for (const key of ['started', 'waiting', 'waiting', 'unknown']) backend.withdraw(key);
      await expectStory('waiting', 'placed', 'dropped');
      backend.stop('started');
      await expectStory('started', 'placed', 'started', 'cancelled');
    });

    test("holds a guest's place until it is committed, and refuses one that cannot start in time", async () => {
      const { backend, story, expectStory } = await opened(await makeSite());
      backend.reserve(guest('held', 'true'), 0);
      backend.reserve(guest('late', 'true'), 0);
      backend.commit('late');
      await expectStory('late', 'dropped');
      expect([story('held'), backend.capacity().gaps]).toEqual([['placed'], []]);
      for (const _ of [1, 2]) backend.commit('held');
      await expectStory('held', 'placed', 'started', 'completed');
      expect(story('late')).toEqual(['dropped']);
    });

    test('a task stopped as it starts ends once', async () => {
      const { backend, story } = await opened(await makeSite());
      backend.submit(launch('t', FOREVER));
      for (const _ of [1, 2]) backend.stop('t');
      await expect
        .poll(() => story('t').filter((step) => step === 'cancelled' || step === 'dropped'))
        .toHaveLength(1);
      expect(backend.capacity().gaps).toMatchObject([{ cpus: 2 }]);
    });

    test('after a restart finds the running task, and says that the others never started', async () => {
      const site = await makeSite();
      const live = [launch('running', FOREVER), launch('waiting', 'true'), launch('unheard', 'true')];
      const before = await opened(site);
      for (const each of live.slice(0, 2)) before.backend.submit(each);
      await site.untilRunning('running');
      before.close();

      const { backend, story, expectStory } = await opened(site, live);
      expect([...live.map(({ key }) => story(key)), backend.capacity().gaps]).toEqual([
        ['started'],
        ['dropped'],
        ['dropped'],
        [],
      ]);
      backend.stop('running');
      await expectStory('running', 'started', 'cancelled');
    });

    test('after a restart reports a task that ended and was not forgotten', async () => {
      const site = await makeSite();
      const task = launch('t', 'exit 3');
      const before = await opened(site);
      before.backend.submit(task);
      await before.expectStory('t', 'placed', 'started', 'exit-code');
      before.close();
      const { backend, expectStory } = await opened(site, [task]);
      await expectStory('t', 'started', 'exit-code');
      backend.forget('t');
      await expect.poll(site.leftovers).toEqual([]);
    });

    test('after a restart ends and removes what nobody claims', async () => {
      const site = await makeSite();
      const before = await opened(site);
      before.backend.submit(launch('stray', FOREVER));
      await site.untilRunning('stray');
      before.close();
      const { changes } = await opened(site);
      await expect.poll(site.leftovers).toEqual([]);
      expect(changes).toEqual([]);
    });
  });
}
