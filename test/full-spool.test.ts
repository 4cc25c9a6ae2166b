import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { initSite } from '@intertie/daemon';
import { TestnetSite, WITH_OWN_MOUNTS } from '@intertie/sim-harness';
import { expect, inject, onTestFinished, test } from 'vitest';
import { INTERTIE, scratch } from './support/command.ts';

test.runIf(inject('smallDisk'))('tasks wait out a full spool, and the site says why', async () => {
  const [site, spool] = [new TestnetSite(scratch(), 'a', 2), scratch()];
  await initSite(site.dir, { name: 'a', cpus: 2, listen: 'none', isolation: 'none' });
  const config = join(site.dir, 'intertie.toml');
  writeFileSync(config, readFileSync(config, 'utf8').replace('[backend]\n', `$&spool = "${spool}"\n`));
  const mount = `mount -t tmpfs -o size=8m tmpfs ${spool} && exec "$@"`;
  await site.start([...WITH_OWN_MOUNTS, 'sh', '-c', mount, 'sh', ...INTERTIE]);
  onTestFinished(() => site.stop());
  const job = { command: ['true'], indices: [[1, 10, 1]] };
  await site.client.drain({ all: true });
  const { id } = await site.client.submit(job);
  const ballast = `/proc/${site.pid}/root${spool}/ballast`;
  expect(() => writeFileSync(ballast, Buffer.alloc(2 ** 23))).toThrow('ENOSPC');
  await site.client.resume();

  const problem = async () => (await site.client.site()).backend.problem;
  await expect.poll(async () => (await problem()) ?? (await site.client.job(id)).finishedAt).not.toBeNull();
  expect((await site.client.job(id, 500)).counts.failed).toBe(0);
  expect(await problem()).toMatch('Free some space');
  await expect(site.client.submit(job)).rejects.toMatchObject({ status: 507 });
  rmSync(ballast);
  expect((await site.client.job(id, 60_000)).counts.succeeded).toBe(10);
  expect(await problem()).toBeNull();
});
