import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratchDir } from '../../../../files/src/testing/scratch.ts';
import { backendOptions } from '../../testing/site.ts';
import { Cluster } from './cluster.ts';

test('an overdue look at the cluster is planned for now, and not for the past', async () => {
  const options = await backendOptions(`[slurm]\nbin = "${scratchDir()}"`, 'none');
  writeFileSync(join(options.siteDir, 'slurm-nodes.json'), '[]');
  const cluster = await Cluster.open(options);
  onTestFinished(() => void vi.restoreAllMocks());
  const overdueMs = performance.now() + 2 * options.config.slurm.poll;
  vi.spyOn(performance, 'now').mockReturnValue(overdueMs);
  const timers = vi.spyOn(globalThis, 'setTimeout');
  cluster.watch(() => undefined);
  cluster.close();
  expect(timers.mock.calls.map(([, delayMs]) => delayMs)).toEqual([0]);
});
