import { BlobStores, ManifestCache, TreeCache } from '@intertie/files';
import { expect, inject, onTestFinished } from 'vitest';
import { parseConfig } from '../../../daemon/src/config/load.ts';
import { SystemClock } from '../../../daemon/src/engine/clock.ts';
import { runnerPath, scratchDir, silent } from '../../../files/src/testing/scratch.ts';

export const FOREVER = 'sleep 600';
/** An attempt's key in the form that a gateway gives it. */
export const REAL_KEY = `12D3KooW${'a'.repeat(44)}-1-1`;
/** What every interactive task is sent, a byte at a time. */
export const STDIN = 'typed';

export const launch = (key, script, more = {}) => ({
  key,
  attempt: { job: 1, task: 0, epoch: 1, serial: 1 },
  guest: false,
  owner: 'ada',
  interactive: false,
  command: ['sh', '-c', script],
  env: ['A=1'],
  needs: { cpus: 2, memoryBytes: 0, gpus: 0, tags: [] },
  expectedMs: 1000,
  supplier: { kind: 'user', name: 'ada' },
  inputs: [],
  outputs: [],
  ...more,
});

export const guest = (key, script) =>
  launch(key, script, { guest: true, supplier: { kind: 'site', site: 'b' } });

/** What a daemon gives its back end, except `onUpdate`. */
export async function backendOptions(toml, isolation = inject('sandboxed') ? 'bubblewrap' : 'none') {
  const siteDir = scratchDir();
  const [blobStores, manifests] = [await BlobStores.open(siteDir), new ManifestCache()];
  return {
    siteDir,
    spoolDir: siteDir,
    config: parseConfig(`name = "a"\nbackend.isolation = "${isolation}"\n${toml}`, 'test'),
    self: siteDir.replace(/\W/g, ''),
    runnerPath,
    administrator: 'admin',
    log: silent,
    clock: new SystemClock(),
    manifests,
    blobStores,
    trees: await TreeCache.open(blobStores, manifests),
    nameOf: ({ name, site }) => name ?? site,
    readStdin: async (_, offset) => ({
      data: Buffer.from(STDIN.slice(offset, offset + 1)),
      closed: offset >= STDIN.length,
    }),
  };
}

/** Starts the site's back end as a daemon does, and records the changes that it reports. */
export async function startBackend(site, live = []) {
  const changes = [];
  let updates = 0;
  const { backend, close, readLog } = await site.open((update) => {
    changes.push(...update.changes);
    updates++;
  });
  onTestFinished(close);
  backend.recover(live, []);
  await expect.poll(() => updates).toBeGreaterThan(0);
  await site.untilReady?.(backend);
  const eventsOf = (key) =>
    changes.filter((change) => change.key === key).map(({ kind, outcome }) => outcome?.cause ?? kind);
  const expectEvents = (key, ...expected) => expect.poll(() => eventsOf(key)).toEqual(expected);
  return { backend, close, readLog, changes, eventsOf, expectEvents };
}
