import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, inject, onTestFinished, test, vi } from 'vitest';
import { SlurmCluster } from '../../../../../scripts/support/slurm-cluster.ts';
import * as freeSpace from '../../../../files/src/space/free-space.ts';
import { ONE_CPU } from '../../testing/mock-slurm.ts';
import { backendOptions, FOREVER, guest, launch, startBackend } from '../../testing/site.ts';
import { slurmBackend } from './definition.ts';

const MiB = 2 ** 20;

/** The nodes could not see a small disk that the test had mounted, so the spool is only said to be on one. */
function pretendSmallDisk(dir) {
  const spy = vi.spyOn(freeSpace, 'spaceOf').mockImplementation(() => {
    const used = execFileSync('sh', ['-c', 'du -sB1 "$1" 2>/dev/null || :', 'sh', dir], { encoding: 'utf8' });
    return { sizeBytes: 64 * MiB, freeBytes: 64 * MiB - Number.parseInt(used, 10) };
  });
  onTestFinished(() => spy.mockRestore());
}

test.runIf(inject('slurm'))(
  "a guest is stopped before it fills the spool, and the site's own task runs on",
  async () => {
    const cluster = await new SlurmCluster(mkdtempSync(join(tmpdir(), 'intertie-slurm-'))).up('c', [2]);
    onTestFinished(async () => {
      await cluster.command('scancel', '--me');
      await cluster.down();
      rmSync(cluster.dir, { recursive: true });
    });
    const options = await backendOptions(`[slurm]\nbin = "${cluster.bin}"\npoll = "400ms"`);
    pretendSmallDisk(options.spoolDir);
    const { backend, expectEvents } = await startBackend({
      open: (onUpdate) => slurmBackend.open({ ...options, onUpdate }),
      untilReady: (backend) => expect.poll(() => backend.capacity().forGuests.gaps).not.toEqual([]),
    });
    backend.reserve(
      { ...guest('guest', `trap '' TERM; head -c 55M /dev/urandom >x; ${FOREVER}`), needs: ONE_CPU },
      0,
    );
    await expectEvents('guest', 'placed');
    backend.submit(launch('own', FOREVER, { needs: ONE_CPU }));
    await expectEvents('own', 'placed', 'started');
    backend.commit('guest');
    await expectEvents('guest', 'placed', 'started', 'disk-limit');
    expect(existsSync(join(options.spoolDir, 'tasks/guest/work'))).toBe(false);
    await expectEvents('own', 'placed', 'started');
  },
);
