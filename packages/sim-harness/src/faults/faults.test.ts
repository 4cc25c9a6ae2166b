import { describe, expect, test } from 'vitest';
import { runFaults } from './run-faults.ts';

test('a few hundred seeds keep every promise, and between them meet every fault and ending', () => {
  const { seeds, failures, covered } = runFaults(1, 300);
  expect([seeds, failures]).toEqual([300, []]);
  expect(Object.keys(covered).sort()).toEqual([
    ...[
      'caps',
      'clock steps',
      'crashes',
      'drains',
      'echoes',
      'full disks',
      'one-way partitions',
      'partitions',
      'pauses',
      'reboots',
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

const withWrites = (change) => () => ({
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
    ['starting task after task on a full spool', () => ({ ignoresFullSpool: true }), /nothing of it failed/],
    [
      'running a task whose start could not be recorded',
      () => ({
        executor: (executor, site) => ({
          ...executor,
          start(launch, node) {
            if (site.disk !== 'roomy') site.machine.begin(launch).onEnd({});
            executor.start(launch, node);
          },
        }),
      }),
      /at most once/,
    ],
    ['ignoring the attempt number', ignoringAttemptNumbers, /did not make|at most once/],
    [
      'forgetting the tombstones',
      withWrites((store, writes, done) =>
        store.write(
          writes.filter(({ table }) => table !== 'origin'),
          done,
        ),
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
  ])('%s, and its seed repeats it', (_, makeBug, violation) => {
    const run = (seed) => runFaults(seed, 1, { bug: makeBug() }).failures;
    let seed = 1;
    while (seed < 1000 && !violation.test(run(seed)[0]?.violations.join() ?? '')) seed++;
    expect(run(seed)).toEqual([
      { seed, violations: expect.arrayContaining([expect.stringMatching(violation)]) },
    ]);
  });
});
