// Three daemons in network namespaces of their own, two of them behind firewalls.
import { createHash, randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, onTestFinished, test } from 'vitest';
import { powerOff } from '../packages/execution/src/local/power-off.ts';
import { intertie, scratch, start } from './support/command.ts';
import { firewalledNetwork } from './support/namespaces.ts';

const FILE_BYTES = 200e6;

async function siteOn(host, name, ...options) {
  const dir = join(scratch(), name);
  const here = { under: host.enter, env: { INTERTIE_DIR: dir } };
  const ok = async (words, cwd) => {
    const { code, stdout, stderr } = await intertie(words, { ...here, cwd });
    expect(code, stderr).toBe(0);
    return stdout;
  };
  await ok(['init', '--name', name, '--cpus', '2', ...options]);
  const config = join(dir, 'intertie.toml');
  if (!inject('sandboxed'))
    writeFileSync(config, readFileSync(config, 'utf8').replace(/# isolation = .*/, 'isolation = "none"'));
  const daemon = start(['daemon'], here);
  onTestFinished(async () => {
    daemon.child.kill();
    await daemon.done;
    await powerOff(dir);
    host.close();
  });
  await expect.poll(() => daemon.output.stderr).toMatch('gateway ready');
  const peer = async (other) => JSON.parse(await ok(['peers', '--json'])).find((each) => each.name === other);
  return { ok, peer };
}

test.runIf(inject('firewall'))(
  'two sites that accept no inbound connection join through a third, and exchange a sweep with a 200 MB file',
  async () => {
    const hosts = await firewalledNetwork(2);
    const [hub, east, west] = await Promise.all([
      siteOn(hosts[0], 'hub', '--relay'),
      siteOn(hosts[1], 'east'),
      siteOn(hosts[2], 'west', '--listen', 'none'),
    ]);
    for (const site of [east, west]) await site.ok(['join', (await hub.ok(['invite'])).trim()]);
    const approve = async (site, other) => {
      await expect.poll(() => site.ok(['peers', 'pending'])).toMatch(other);
      await site.ok(['peers', 'approve', other]);
    };
    // West first: once east had come through the relay, it would have no need to try east's address.
    await approve(west, 'east');
    await expect.poll(() => hosts[1].dropped()).toBeGreaterThan(0);
    await approve(east, 'west');
    await expect.poll(() => east.peer('west')).toMatchObject({ relay: 'hub', idleCpus: 2 });
    await expect.poll(() => west.peer('east')).toMatchObject({ relay: 'hub', idleCpus: 2 });

    const data = randomBytes(FILE_BYTES);
    const cwd = scratch({ data });
    const script = '(echo $INTERTIE_SITE; tail -c +{index} data | sha256sum) > {index}.out';
    await east.ok(
      ['run', '--sites', 'west', '--array', '1-4', '--in', 'data', '--', 'sh', '-c', script],
      cwd,
    );
    for (const index of [1, 2, 3, 4]) {
      const hash = createHash('sha256')
        .update(data.subarray(index - 1))
        .digest('hex');
      expect(readFileSync(join(cwd, `${index}.out`), 'utf8')).toBe(`west\n${hash}  -\n`);
    }
    expect((await west.peer('east')).bytesReceived / FILE_BYTES).toBeCloseTo(1);

    for (const [from, to] of [
      [west, 'east'],
      [hub, 'west'],
      [east, 'hub'],
    ])
      expect(await from.ok(['run', '--sites', to, '--', 'printenv', 'INTERTIE_SITE'], cwd)).toBe(`${to}\n`);

    // A circuit is only for want of a direct way.
    expect((await east.peer('hub')).relay).toBeNull();
  },
  180_000,
);
