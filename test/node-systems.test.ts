import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { gatewayAccount, gatewayDir, TravelSites } from '../scripts/support/travel-sites.ts';

const LAYOUT = {
  sites: [
    { name: 'home', backend: 'slurm', cpus: [4] },
    { name: 'partner', backend: 'slurm', cpus: [2] },
  ],
  users: {},
};
const TRACED = { user: 'ada', uid: 2000, group: 'lab', gid: 2000, home: '/home/ada', shell: '/bin/sh' };

describe.skipIf(!inject('travelSites'))('two new Slurm sites', () => {
  let sites: TravelSites;

  async function ask(path, body = undefined) {
    const dir = gatewayDir('home');
    const options = body ? "-H 'Content-Type: application/json' -d @-" : '';
    const line = `curl -s -H "Authorization: Bearer $(cat ${dir}/admin.token)" ${options} $(cat ${dir}/api.url)/v1/${path}`;
    return JSON.parse(await sites.run(gatewayAccount('home'), line, { input: JSON.stringify(body) }));
  }

  const partnersSystem = async () => (await ask('peers'))[0].nodeClasses[0]?.system;

  beforeAll(async () => {
    sites = new TravelSites(mkdtempSync(join(tmpdir(), 'intertie-test-')), LAYOUT);
    await sites.up();
    await sites.blockQueue();
  }, 180_000);
  afterAll(() => sites.remove());

  test("learn their nodes' systems by themselves, and a node that has changed starts no copy", async () => {
    await expect.poll(async () => (await ask('travel/policy')).systems.length).toBeGreaterThan(0);
    const [{ system, cpuModel }] = (await ask('travel/policy')).systems;
    await expect.poll(partnersSystem).toBe(system);
    const submit = () => ask('jobs', { command: ['true'], traced: TRACED, system, cpuModel });
    const { id } = await submit();
    await expect.poll(async () => (await ask(`jobs/${id}`)).state).toBe('succeeded');

    sites.write('root', '/etc/R/Rprofile.site', 'options(digits = 3)\n');
    const late = await submit();
    await expect.poll(partnersSystem).not.toBe(system);
    await expect
      .poll(async () => JSON.stringify(await ask(`jobs/${late.id}/tasks/0`)))
      .toContain(`the node does not run the system ${system}`);
    expect((await ask(`jobs/${late.id}`)).state).toBe('waiting');
  }, 180_000);
});
