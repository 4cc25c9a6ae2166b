import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROTOCOLS } from '@intertie/protocol';
import { peerIdFromPrivateKey } from '@libp2p/peer-id';
import { expect, inject, onTestFinished, test } from 'vitest';
import { openPoolBackend } from '../../../execution/src/pool/open.ts';
import { AttemptDir } from '../../../execution/src/spool/attempt-dir.ts';
import {
  backendContract,
  mountsContract,
  tracingContract,
} from '../../../execution/src/testing/backend-contract.ts';
import { backendOptions, FOREVER, launch, startBackend } from '../../../execution/src/testing/site.ts';
import { runnerPath, scratchDir, silent } from '../../../files/src/testing/scratch.ts';
import { createKey } from '../config/secrets.ts';
import { Channel } from '../network/channel.ts';
import { FileClient } from '../network/file-client.ts';
import { serveFiles } from '../network/file-server.ts';
import { createNode, ownAddresses, siteIdOf, stopNode } from '../network/node.ts';
import { TrafficCounters } from '../network/traffic.ts';
import { startWorker } from './run.ts';

/** A gateway's back end and one worker, on real sockets. */
async function poolSite(toml = '', workerOptions = {}, isolation = undefined) {
  const options = await backendOptions(toml, isolation);
  const node = await createNode(await createKey(options.siteDir), {
    listen: ['/ip4/127.0.0.1/tcp/0'],
    announce: [],
  });
  let [current, pool] = [null, null];
  await node.handle(PROTOCOLS.pool, (stream, { remotePeer }) =>
    current
      ? current.pool.accept(siteIdOf(remotePeer), new Channel(stream))
      : stream.abort(new Error('down')),
  );
  await serveFiles(node, () => current?.pool.files);
  await node.start();
  const hangUp = () => {
    for (const connection of node.getConnections()) connection.abort(new Error('cut'));
  };

  const dir = scratchDir();
  const id = siteIdOf(peerIdFromPrivateKey(await createKey(dir)));
  const workers = new Map([[id, { id, name: 'w' }]]);
  writeFileSync(
    join(dir, 'gateway.json'),
    JSON.stringify({ gateway: siteIdOf(node.peerId), addresses: ownAddresses(node) }),
  );
  const tasksDir = join(dir, 'tasks');
  const worker = await startWorker(
    { dir, cpus: 2, hours: [], sandboxed: inject('sandboxed'), runnerPath, ...workerOptions },
    silent,
  );
  onTestFinished(async () => {
    await worker.stop();
    await stopNode(node);
  });

  const parts = {
    fileSource: new FileClient(node, new TrafficCounters()),
    workers: {
      all: () => [...workers.values()],
      setHardware: async (id, hardware) => void workers.set(id, { id, name: 'w', node: hardware }),
    },
  };
  return {
    worker,
    blobStores: options.blobStores,
    resultsOf: (key) => options.blobStores.results(options.self, key),
    remove() {
      workers.delete(id);
      pool.disconnect(id);
    },
    describe: () => current.pool.describe()[0],
    /** Cuts the worker off until the returned function is called. */
    cut() {
      const kept = current;
      current = null;
      hangUp();
      return () => {
        current = kept;
      };
    },
    async open(onUpdate) {
      const site = await openPoolBackend({ ...options, ...parts, onUpdate });
      pool = site.pool;
      // As in a daemon, workers are let in only after the recovery.
      setImmediate(() => {
        current = site;
      });
      const close = () => {
        site.close();
        if (current === site) this.cut();
      };
      return { backend: site.backend, readLog: site.readLog, close };
    },
    untilReady: () => expect.poll(() => current?.pool.describe()[0]?.connected).toBe(true),
    untilRunning: (key) => expect.poll(() => new AttemptDir(join(tasksDir, key)).read('ready')).not.toBe(''),
    leftovers: () => (existsSync(tasksDir) ? readdirSync(tasksDir) : []),
  };
}

backendContract('pool', () => poolSite());
mountsContract('pool', () => poolSite());
tracingContract('pool', () => poolSite());

test('a worker with no sandbox gets no task that has mounts', async () => {
  const site = await poolSite('', { sandboxed: false }, 'none');
  const { backend, eventsOf, expectEvents } = await startBackend(site);
  const needs = { cpus: 2, memoryBytes: 0, gpus: 0, tags: ['intertie-feature.mounts'] };
  backend.submit(launch('mounted', 'true', { needs }));
  backend.submit(launch('plain', 'true'));
  await expectEvents('plain', 'placed', 'started', 'completed');
  expect(eventsOf('mounted')).not.toContain('started');
});

test('a task that ends while its worker is cut off runs once, and counts', async () => {
  const site = await poolSite();
  const { backend, expectEvents } = await startBackend(site);
  backend.submit(launch('t', 'sleep 0.5; echo done'));
  await site.untilRunning('t');
  const reconnect = site.cut();
  await expect.poll(() => backend.capacity().queueOpen).toBe(false);
  reconnect();
  await expectEvents('t', 'placed', 'started', 'completed');
});

test('a worker that is cut off past its lease loses its task, and ends it on reconnecting', async () => {
  const site = await poolSite('pool.lease = "1s"');
  const { backend, expectEvents } = await startBackend(site);
  backend.submit(launch('t', FOREVER));
  await expectEvents('t', 'placed', 'started');
  const reconnect = site.cut();
  await expectEvents('t', 'placed', 'started', 'evicted');
  expect(backend.capacity()).toMatchObject({ nodeClasses: [{ cpus: 2 }], gaps: [] });
  reconnect();
  await expect.poll(site.leftovers).toEqual([]);
});

test('a worker that is stopped hands its task back, and tasks have the lowest priority', async () => {
  const site = await poolSite();
  const { backend, expectEvents } = await startBackend(site);
  backend.submit(launch('nice', '[ $(nice) = 19 ]'));
  backend.submit(launch('t', FOREVER));
  await expectEvents('nice', 'placed', 'started', 'completed');
  await site.untilRunning('t');
  backend.forget('t');
  await site.worker.stop();
  await expectEvents('t', 'placed', 'started', 'evicted');
});

test('outside its hours a worker offers no gap', async () => {
  const hours = [{ days: [(new Date().getDay() + 3) % 7], fromMinute: 0, toMinute: 60 }];
  const site = await poolSite('', { hours });
  const { backend } = await startBackend(site);
  expect([site.describe().paused, backend.capacity().gaps]).toEqual(['it is outside its hours', []]);
});

test("a worker that lacks a tag's paths is given no task that needs them, and the others pass", async () => {
  const site = await poolSite('tags.absent.paths = ["/no/such/path"]');
  const { backend, eventsOf, expectEvents } = await startBackend(site);
  backend.submit(launch('tagged', 'true', { needs: { cpus: 2, memoryBytes: 0, gpus: 0, tags: ['absent'] } }));
  backend.submit(launch('plain', 'true'));
  await expectEvents('plain', 'placed', 'started', 'completed');
  expect(eventsOf('tagged')).toEqual(['placed']);
});

test.each(['connected', 'cut off'])(
  'a worker that is removed while %s ends its tasks, and stops',
  async (state) => {
    const site = await poolSite();
    const { backend, expectEvents } = await startBackend(site);
    backend.submit(launch('t', FOREVER));
    await site.untilRunning('t');
    const reconnect = state === 'cut off' ? site.cut() : undefined;
    site.remove();
    reconnect?.();
    await expect(site.worker.done).rejects.toThrow('removed from the pool');
    await expectEvents('t', 'placed', 'started', 'evicted');
    await expect.poll(site.leftovers).toEqual([]);
  },
);
