import { describe, expect, test } from 'vitest';
import { runFaults } from './run-faults.ts';

test('a few hundred seeds keep every promise, and between them meet every fault and ending', () => {
  const { seeds, failures, covered } = runFaults(1, 300);
  expect([seeds, failures]).toEqual([300, []]);
  expect(Object.keys(covered).sort()).toEqual([
    ...[
      'caps',
      'checks of caches',
      'clock steps',
      'crashes',
      'drains',
      'echoes',
      'full disks',
      'one-way partitions',
      'partitions',
      'pauses',
      'power cuts',
      'prefetches',
      'reboots',
      'roll-backs',
      'roll-backs noticed',
      'runs as a guest',
      'runs at home',
    ],
    ...['tasks cancelled', 'tasks failed', 'tasks lost', 'tasks succeeded'],
  ]);
});

/** Gives every order and status the latest attempt that has been seen of its task. */
function ignoringAttemptNumbers() {
  const latest = new Map();
  const named = (origin, { job, task }) => `${origin}/${job}/${task}`;
  return {
    ports: (ports, site) => ({
      ...ports,
      network: {
        ...ports.network,
        send(to, message) {
          for (const { attempt } of message.tasks ?? []) latest.set(named(site.id, attempt), attempt);
          ports.network.send(to, message);
        },
      },
    }),
    event(event, site) {
      for (const status of event.message?.statuses ?? [])
        status.attempt = latest.get(named(site.id, status.attempt)) ?? status.attempt;
      return event;
    },
  };
}

/** Takes a host's word that it knows of no start for a promise, and overlooks that the host has restarted. */
function believingRestartedHosts() {
  const reservedAt = new Map();
  return {
    faults: ['roll-backs'],
    event(event, site) {
      // The network may lose any message, and this one would give the host away.
      if (event.message?.statuses?.some(({ state }) => state.kind === 'running')) return { kind: 'wake' };
      for (const status of event.message?.statuses ?? []) {
        const key = `${site.id}/${status.attempt.serial}`;
        if (status.state.kind === 'reserved') reservedAt.set(key, event.message.load.version);
        if (!status.state.noStartRecorded) continue;
        status.state = { kind: 'declined', reason: 'handed-back' };
        event.message.load.version = reservedAt.get(key) ?? event.message.load.version;
      }
      return event;
    },
  };
}

const withWrites = (change, faults) => () => ({
  faults,
  ports: (ports) => ({ ...ports, store: { write: (writes, done) => change(ports.store, writes, done) } }),
});

const endingAs = (state) =>
  withWrites((store, writes, done) =>
    store.write(
      writes.map((write) =>
        write.value?.state === 'succeeded' ? { ...write, value: { ...write.value, state } } : write,
      ),
      done,
    ),
  );

describe('the checker catches', () => {
  test.each([
    [
      'sending before storing',
      withWrites((store, writes, done) => {
        store.write(writes, () => {});
        done();
      }),
      /never ended|acknowledged twice|started twice/,
    ],
    ['giving up a task that succeeded', endingAs('lost'), /given up as lost/],
    ['failing a task that succeeded', endingAs('failed'), /nothing of it failed/],
    [
      'deleting what has ended',
      withWrites((store, writes, done) => {
        const deletions = writes
          .filter(({ table }) => table === 'closedTask')
          .map(({ table, key }) => ({ table, key }));
        store.write([...writes, ...deletions], done);
      }),
      /the store now says undefined/,
    ],
    [
      'tasks that are wider than the scheduler thinks',
      () => ({
        ports: (ports, site) => {
          const start = site.machine.start.bind(site.machine);
          site.machine.start = (launch) => start({ ...launch, needs: { cpus: 2 } });
          return ports;
        },
      }),
      /more than its CPUs/,
    ],
    [
      'starting task after task on a full spool',
      () => ({ ignoresFullSpool: true, faults: ['full disks'] }),
      /nothing of it failed/,
    ],
    [
      'running a task whose start could not be recorded',
      () => ({
        faults: ['full disks'],
        executor: (executor, site) => ({
          ...executor,
          start(launch, node) {
            if (site.disk !== 'has space') site.machine.begin(launch).onEnd({});
            executor.start(launch, node);
          },
        }),
      }),
      /at most once/,
    ],
    ['ignoring the attempt number', ignoringAttemptNumbers, /did not make|at most once/],
    [
      'forgetting the tombstones',
      withWrites(
        (store, writes, done) =>
          store.write(
            writes.filter(({ table }) => table !== 'origin'),
            done,
          ),
        ['reboots', 'echoes'],
      ),
      /started twice|at most once/,
    ],
    [
      'never releasing a guest',
      () => ({ event: (event) => (event.message?.kind === 'release' ? { kind: 'wake' } : event) }),
      /did not settle/,
    ],
    [
      'a back end that forgets what runs',
      () => ({
        ports: (ports) => ({
          ...ports,
          backend: { ...ports.backend, recover: () => ports.backend.recover([], []) },
        }),
      }),
      /at most once|never ended/,
    ],
    ['a store that replies before it has synced', () => ({ syncsLate: true }), /never ended/],
    [
      'trusting an exit code after a power cut',
      () => ({ trustsExitCodes: true, faults: ['power cuts'] }),
      /did not make/,
    ],
    [
      "not syncing an at-most-once task's claim",
      () => ({
        faults: ['power cuts'],
        executor: (executor) => ({
          ...executor,
          start: (launch, node) => executor.start({ ...launch, atMostOnce: false }, node),
        }),
      }),
      /at most once/,
    ],
    [
      'going on with the numbering of a snapshot',
      withWrites((store, writes, done) =>
        store.write(
          // A store that has never been started keeps its epoch and its serials.
          writes.map((write) =>
            write.table === 'counters' ? { ...write, value: { ...write.value, starts: 0 } } : write,
          ),
          done,
        ),
      ),
      /issued twice/,
    ],
    ['believing a rolled-back host that a task never started', believingRestartedHosts, /at most once/],
    [
      'staying below the epoch of the past that was lost',
      () => ({
        faults: ['roll-backs', 'clock steps'],
        event: (event) => (event.message?.kind === 'heard' ? { kind: 'wake' } : event),
      }),
      /never ended/,
    ],
    [
      'taking a restart for a roll-back',
      withWrites((store, writes, done) =>
        store.write(
          writes.map((write) =>
            write.table === 'epoch' ? { ...write, value: { ...write.value, sequenceLimit: 0 } } : write,
          ),
          done,
        ),
      ),
      /imagined a roll-back/,
    ],
  ])('%s, and its seed repeats it', (_, makeBug, violation) => {
    const run = (seed) => runFaults(seed, 1, { bug: makeBug() }).failures;
    let seed = 1;
    while (seed < 1000 && !violation.test(run(seed)[0]?.violations.join() ?? '')) seed++;
    expect(run(seed)).toEqual([
      { seed, violations: expect.arrayContaining([expect.stringMatching(violation)]) },
    ]);
  });
});
