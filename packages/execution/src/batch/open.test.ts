import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { batchSystemContract } from '../testing/batch-system-contract.ts';
import { mockCluster } from '../testing/mock-batch-system.ts';
import { backendOptions, guest, launch, startBackend } from '../testing/site.ts';
import { openBatchBackend } from './open.ts';

const SECTION = { users: {}, guests: {}, peers: {}, poll: 200, patience: 60_000, window: 10 };

batchSystemContract('the mock', mockCluster);

test("a batch system that is not Slurm runs a guest from its placeholder, and then the site's own task", async () => {
  const options = await backendOptions('', 'none');
  const system = mockCluster().connect(options.self);
  const { backend, expectEvents } = await startBackend({
    open: (onUpdate) => openBatchBackend({ ...options, onUpdate }, system, SECTION),
  });
  backend.reserve(guest('g', 'true'), 0);
  await expectEvents('g', 'placed');
  backend.submit(launch('t', 'exit 3'));
  backend.commit('g');
  await expectEvents('g', 'placed', 'started', 'completed');
  await expectEvents('t', 'placed', 'started', 'exit-code');
});

test('while the batch system is down, the nodes of the last start stand in, and nothing is offered', async () => {
  const options = { ...(await backendOptions('', 'none')), onUpdate: () => undefined };
  const cluster = mockCluster();
  await expect(openBatchBackend(options, cluster.unreachable(), SECTION)).rejects.toThrow(/does not answer/);
  await openBatchBackend(options, cluster.connect('a'), SECTION);
  const { backend, problem, close } = await openBatchBackend(options, cluster.unreachable(), SECTION);
  onTestFinished(close);
  backend.recover([], []);
  expect(problem()).toBe('Mock does not answer (cannot connect). Start it.');
  expect(backend.capacity()).toMatchObject({ nodeClasses: [{ cpus: 2 }], gaps: [] });
});

test('an overdue wake is planned for now, and not for the past', async () => {
  const options = { ...(await backendOptions('', 'none')), onUpdate: () => undefined };
  writeFileSync(join(options.siteDir, 'mock-nodes.json'), '[]');
  const { backend, close } = await openBatchBackend(options, mockCluster().unreachable(), SECTION);
  onTestFinished(() => void vi.restoreAllMocks());
  // Each reading of the clock is later than the next listing was due.
  let monotonicMs = 0;
  vi.spyOn(options.clock, 'now').mockImplementation(() => {
    monotonicMs += 2 * SECTION.poll;
    return { monotonicMs, wallMs: 0 };
  });
  const timers = vi.spyOn(globalThis, 'setTimeout');
  backend.recover([], []);
  close();
  expect(timers.mock.calls[0][1]).toBe(0);
});
