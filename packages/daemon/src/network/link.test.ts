import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@intertie/api';
import { powerOff } from '@intertie/execution';
import { expect, onTestFinished, test } from 'vitest';
import { runnerPath, scratchDir, silent } from '../../../files/src/testing/scratch.ts';
import { initSite } from '../config/init.ts';
import { loadConfig } from '../config/load.ts';
import { startDaemon } from '../daemon.ts';

const LOOPBACK = '/ip4/127.0.0.1/tcp/0';

async function startSite(name, maxLinks, listen = LOOPBACK) {
  const siteDir = scratchDir();
  await initSite(siteDir, { name, cpus: 1, listen, isolation: 'none' });
  const config = await loadConfig(siteDir);
  config.network.max_links = maxLinks;
  const { stop } = await startDaemon({ siteDir, config, runnerPath, log: silent });
  onTestFinished(() => stop().then(() => powerOff(siteDir)));
  const read = (file) => readFileSync(join(siteDir, file), 'utf8').trim();
  const metrics = async () => {
    const headers = { authorization: `Bearer ${read('metrics.token')}` };
    return (await (await fetch(`${read('api.url')}/metrics`, { headers })).text()).split('\n');
  };
  return Object.assign(new Client(() => ({ url: read('api.url'), token: read('admin.token') })), { metrics });
}

const meet = async (inviter, newcomer) => newcomer.join((await inviter.invite(60_000)).token);
const linked = async (site) => (await site.peers()).filter(({ connected }) => connected);

test('a site with no room refuses a link, and neither end reports the other as disconnected', async () => {
  const hub = await startSite('hub', 2);
  const leaves = await Promise.all(['a', 'b', 'c'].map((name) => startSite(name, 64, 'none')));
  for (const leaf of leaves.slice(0, 2)) await meet(hub, leaf);
  await expect.poll(() => linked(hub)).toHaveLength(2);
  await meet(hub, leaves[2]);
  await expect
    .poll(() => leaves[2].peers())
    .toMatchObject([{ connected: false, standby: true, problem: expect.stringMatching('no room') }]);
  expect(await hub.peers()).toMatchObject([{ connected: true }, { connected: true }, { standby: true }]);
  expect(await hub.metrics()).toEqual(
    expect.arrayContaining([
      'intertie_peers{state="connected"} 2',
      'intertie_peers{state="standby"} 1',
      'intertie_peers{state="disconnected"} 0',
      'intertie_peer_standby{site="c"} 1',
    ]),
  );
});

test('with more members than links, each is dialled when a job names it, and an idle link gives way', async () => {
  const names = ['a', 'b', 'c'];
  const [hub, ...hosts] = await Promise.all([
    startSite('hub', 2),
    ...names.map((name) => startSite(name, 64)),
  ]);
  for (const host of hosts) await meet(hub, host);
  await expect.poll(async () => (await hub.peers()).filter(({ cpus }) => cpus === 1)).toHaveLength(3);
  const unlinked = (await hub.peers()).find(({ connected }) => !connected);
  expect(unlinked).toMatchObject({ standby: true });

  const { id } = await hub.submit({ command: ['true'], sites: [unlinked.name], atMostOnce: true });
  await expect
    .poll(async () => {
      expect((await linked(hub)).length).toBeLessThanOrEqual(2);
      return (await hub.job(id)).state;
    })
    .toBe('succeeded');
  expect(await linked(hub)).toHaveLength(2);
});
