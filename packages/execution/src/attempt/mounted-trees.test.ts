import { existsSync } from 'node:fs';
import { blobOf, TreeCache } from '@intertie/files';
import { expect, inject, test } from 'vitest';
import { treeOf } from '../../../files/src/testing/trees.ts';
import { openAttempts } from '../backend/open-attempts.ts';
import { backendOptions, launch, REAL_KEY } from '../testing/site.ts';

test.runIf(inject('sandboxed'))(
  "a prepared task's tree is held until its directory goes, across a restart too",
  async () => {
    const site = await backendOptions('');
    const { set, contents } = treeOf({ a: 'a' });
    const task = launch(REAL_KEY, 'true', { mounts: [{ path: '/reference', tree: set }] });
    const store = site.blobStores.inputs(task.supplier);
    for (const bytes of contents.values()) await store.put(blobOf(bytes), [bytes]);
    const attempt = (await openAttempts(site, 'batch-system')).add(task);
    expect(attempt.unbuiltTrees()).toEqual([set]);
    await attempt.prepare({ gpus: [], files: () => ({}) });
    expect(attempt.unbuiltTrees()).toEqual([]);
    const root = await site.trees.ensure(store, set, 'own');
    await site.trees.free([store], Number.POSITIVE_INFINITY);

    const trees = await TreeCache.open(site.blobStores, site.manifests);
    const restarted = await openAttempts({ ...site, trees }, 'batch-system');
    await trees.free([store], Number.POSITIVE_INFINITY);
    expect(existsSync(root)).toBe(true);
    restarted.remove(REAL_KEY);
    await trees.free([store], Number.POSITIVE_INFINITY);
    expect(existsSync(root)).toBe(false);
  },
);
