// Mounted trees on real daemons: crashes while they cross or are built, and how long they stay.

import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmSync, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, inject, onTestFinished, test, vi } from 'vitest';
import { intertie, scratch, start } from './support/command.ts';
import { Federation } from './support/federation.ts';

const FILES = 1_000;

let net = null;
beforeEach(() => {
  net = new Federation();
});
afterEach(() => net.down());

const namesIn = (...parts) => (existsSync(join(...parts)) ? readdirSync(join(...parts)) : []);
const treesAt = (site, store) => namesIn(site.dir, 'files/trees', store);

/** Makes a directory to carry, and a script that prints a digest of its names, modes, times and bytes. */
function reference(files) {
  const dir = join(scratch(), 'reference');
  mkdirSync(dir);
  for (let at = 0; at < files; at++) writeFileSync(join(dir, `part-${at}`), randomBytes(2_000));
  const script = `cd ${dir} && { LC_ALL=C stat -c '%n %a %Y' . * && cat -- *; } | sha256sum`;
  const expected = execFileSync('sh', ['-c', script], {
    encoding: 'utf8',
    env: { LC_ALL: 'C', PATH: process.env.PATH },
  });
  return { dir, script, expected };
}

/** A build's last step runs `sync`. Daemons get one that waits, so that no build can end before a kill. */
function holdBuilds() {
  const dir = scratch();
  const script = `#!/bin/sh\nwhile [ -e ${dir}/held ]; do sleep 0.05; done\n`;
  writeFileSync(join(dir, 'held'), '');
  writeFileSync(join(dir, 'sync'), script, { mode: 0o755 });
  vi.stubEnv('PATH', `${dir}:${process.env.PATH}`);
  return () => rmSync(join(dir, 'held'));
}

/** Kills the site as soon as something appears in `dir`. */
async function killOnChangeOf(dir, site) {
  mkdirSync(dir, { recursive: true });
  await new Promise((resolve) => {
    const watcher = watch(dir, resolve);
    onTestFinished(() => watcher.close());
  });
  await site.stop('SIGKILL');
}

describe.runIf(inject('sandboxed'))('trees', () => {
  test.each([
    ['a', 'crosses'],
    ['b', 'crosses'],
    ['a', 'is built'],
    ['b', 'is built'],
  ])('site %s is killed while a tree %s at b: every task sees all of it', async (name, phase) => {
    const letBuildsEnd = holdBuilds();
    await net.up([1, 2]);
    const { dir, script, expected } = reference(FILES);
    const store = `cache-${(await net.b.client.peers())[0].peerId}`;
    const watched = phase === 'crosses' ? store : 'trees/unfinished';
    const killed = killOnChangeOf(join(net.b.dir, 'files', watched), net[name]);
    const id = await net.submit(`--sites b --array 1-3 --carry ${dir}`, script);
    await killed;
    expect(treesAt(net.b, store)).toEqual([]);
    letBuildsEnd();
    await net.restart(net[name]);

    expect(await net.ended(id)).toMatchObject(Array(3).fill({ state: 'succeeded', site: 'b' }));
    for (const index of [1, 2, 3]) expect(await net.log(id, index)).toBe(expected);
    expect([treesAt(net.b, store).length, treesAt(net.b, 'unfinished')]).toEqual([1, []]);
  });

  test('a tree that a running task mounts stays whole through a restart', async () => {
    await net.up([1, 1]);
    const { dir, script, expected } = reference(3);
    const store = `cache-${(await net.b.client.peers())[0].peerId}`;
    const id = await net.submit(`--sites b --needs gate --carry ${dir}`, `${net.gate('go')}; ${script}`);
    await net.running(id, 1);
    await net.b.stop('SIGKILL');
    await net.restart(net.b);
    net.open('go');
    expect(await net.ended(id)).toMatchObject([{ state: 'succeeded', attempts: 1 }]);
    expect([await net.log(id, 0), treesAt(net.b, store).length]).toEqual([expected, 1]);
  });

  test("a pool's worker builds a tree of its own, for a guest and for the pool's own user", async () => {
    const asPool = (text, name) =>
      name === 'a' ? text.replace('# kind = "process"', 'kind = "pool"') : text;
    await net.up([1, 1], { edit: asPool });
    const { token } = await net.json(['invite', '--workers']);
    const workerDir = join(net.root, 'worker');
    const worker = start(['worker', '--dir', workerDir, '--cpus', '1', '--join', token]);
    try {
      await expect.poll(async () => (await net.b.client.peers())[0].idleCpus).toBe(1);
      for (const site of [net.a, net.b]) {
        const { dir, script, expected } = reference(3);
        const words = ['run', '--dir', site.dir, '--sites', 'a', '--carry', dir, '--', 'sh', '-c', script];
        expect(await intertie(words, { cwd: scratch() })).toMatchObject({ code: 0, stdout: expected });
      }
      expect(treesAt({ dir: workerDir }, `cache-${(await net.b.client.peers())[0].peerId}`)).toHaveLength(2);
    } finally {
      worker.child.kill();
      await worker.done;
    }
  });

  test("a user's tree counts against the quota, survives a restore, and goes with its last job", async () => {
    await net.up([1]);
    const { dir, script, expected } = reference(3);
    const id = await net.submit(`--needs gate --carry ${dir}`, `${script}; test -e ${net.gateDir}/mended`);
    expect(await net.ended(id)).toMatchObject([{ state: 'failed' }]);
    const [{ user, treeBytes }] = await net.a.client.quotas();
    expect(treeBytes).toBe(4_096);

    const backup = join(scratch(), 'a.tar');
    await net.ok(['backup', backup]);
    await net.a.stop('SIGTERM');
    rmSync(net.a.dir, { recursive: true });
    expect(await intertie(['restore', backup, '--dir', net.a.dir])).toMatchObject({ code: 0 });
    await net.restart(net.a);
    net.open('mended');
    const rerun = (await net.ok(['rerun', id])).trim();
    await net.ended(rerun);
    expect(await net.log(rerun, 0)).toBe(expected);

    await net.ok(['remove', id]);
    expect(treesAt(net.a, `user-${user}`)).toHaveLength(1);
    await net.ok(['remove', rerun, '--uploads']);
    await expect.poll(() => treesAt(net.a, `user-${user}`)).toEqual([]);
    expect(await net.a.client.quotas()).toMatchObject([{ inputBytes: 0, treeBytes: 0 }]);
  });
});
