// Sites that are set up one by one, as their administrators would.
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { freePorts, TestnetSite } from '@intertie/sim-harness';
import { expect, inject, onTestFinished, test } from 'vitest';
import { powerOff } from '../packages/execution/src/local/power-off.ts';
import { INTERTIE, intertie, scratch, start } from './support/command.ts';

class Site extends TestnetSite {
  static async up(name, ...options) {
    const site = new Site(scratch(), name, 2);
    onTestFinished(() => site.stop().then(() => powerOff(site.dir)));
    const [port] = await freePorts(1);
    const words = `--listen 127.0.0.1:PORT ${options.join(' ')}`.trim().replaceAll('PORT', port).split(' ');
    await site.ok('init', '--name', name, '--cpus', '2', ...words);
    if (!inject('sandboxed')) site.edit(/# isolation = .*/, 'isolation = "none"');
    await site.start(INTERTIE);
    return site;
  }

  edit(pattern, replacement) {
    const path = join(this.dir, 'intertie.toml');
    writeFileSync(path, readFileSync(path, 'utf8').replace(pattern, replacement));
  }

  run(...words) {
    return intertie(words, { cwd: scratch(), env: { INTERTIE_DIR: this.dir } });
  }

  async ok(...words) {
    const { code, stdout, stderr } = await this.run(...words);
    expect(code, stderr).toBe(0);
    return stdout.trim();
  }

  async join(inviter) {
    await this.ok('join', await inviter.ok('invite'));
  }

  async sees(name, state = { idleCpus: 2 }) {
    await expect
      .poll(async () => (await this.client.peers()).find((peer) => peer.name === name))
      .toMatchObject(state);
  }

  runAt(name) {
    return this.ok('run', '--sites', name, '--', 'printenv', 'INTERTIE_SITE');
  }
}

test('one invitation reaches the federation, and the first site can then vanish', async () => {
  const [first, b, c] = await Promise.all([
    Site.up('first', '--announce localhost:PORT'),
    Site.up('b'),
    Site.up('c'),
  ]);
  c.edit('# admit = "approved"', 'admit = "introduced"');
  process.kill(c.pid, 'SIGHUP');
  await b.join(first);
  await c.join(first);
  await c.sees('first', { addresses: [expect.stringMatching('^/dns/localhost/')] });
  await c.sees('b', { connected: false, problem: expect.stringMatching('has not approved this site') });
  expect((await b.run('peers')).stderr).toMatch('waiting for approval: 1 site');
  expect(await b.ok('peers', 'pending')).toMatch(/^c +pending +first +12D3/m);

  await first.stop('SIGKILL');
  await b.ok('peers', 'approve', 'c');
  await c.sees('b');
  expect(await c.runAt('b')).toBe('b');
});

test('a used or expired invitation and a removed peer are refused', async () => {
  const [a, b, c] = await Promise.all(['a', 'b', 'c'].map((name) => Site.up(name)));
  const [token, brief] = [await a.ok('invite'), await a.client.invite(1)];
  await b.ok('join', token);
  expect((await c.run('join', token)).stderr).toMatch('has been used');
  expect((await c.run('join', brief.token)).stderr).toMatch('has expired');

  const guest = await b.ok('submit', '--sites', 'a', '--', 'sleep', '600');
  const ours = await a.ok('submit', '--sites', 'b', '--', 'sleep', '600');
  await expect
    .poll(async () => [(await b.client.job(guest)).state, (await a.client.job(ours)).state])
    .toEqual(['running', 'running']);
  expect((await a.run('peers', 'remove', 'b')).stderr).toMatch(`will wait until cancelled: ${ours}.`);
  // The lease is ten minutes, so b has been told.
  await b.sees('a', {
    connected: false,
    ourTasks: 0,
    itsGuests: 0,
    problem: expect.stringMatching('removed'),
  });
  await expect.poll(() => a.client.occupancy()).toMatchObject({ guests: 0 });
  expect((await b.run('join', token)).stderr).toMatch('has been used');
  expect(await a.client.peers()).toEqual([]);

  await a.ok('peers', 'approve', 'b');
  await b.sees('a', { connected: true, ourTasks: 1 });
});

test('rules are reloaded, a peer over its cap is refused while another goes on, and a drain holds both', async () => {
  const [host, b, c] = await Promise.all([Site.up('host'), Site.up('b', '--listen none'), Site.up('c')]);
  await b.join(host);
  await c.join(host);
  expect((await b.run('invite')).stderr).toMatch('only dials out');

  host.edit(/$/, '[guests.peers.b]\nrate = "2 an hour"\n');
  expect((await host.run('reload')).stderr).toMatch(
    'guests.peers.b.rate must be a number of tasks per period',
  );
  host.edit('2 an hour"', '2/h"\ntime = "1h"\n[guests.peers.typo]');
  host.edit('# relay = false', 'relay = true');
  expect(await host.run('reload')).toMatchObject({
    stdout: 'Now in force: guests.peers.\n',
    stderr: expect.stringMatching(/restart of the daemon: network.relay.\n.*not members: typo/),
  });
  await b.sees('host', { itsTerms: { maxTimeMs: 3_600_000 } });
  expect((await b.run('submit', '--sites', 'host', '--time', '2h', '--', 'true')).stderr).toMatch(
    'host lets no guest run that long',
  );

  const capped = await b.ok('submit', '--sites', 'host', '--array', '1-5', '--', 'true');
  await expect.poll(async () => (await b.client.job(capped)).counts.succeeded).toBe(2);
  await c.ok('run', '--sites', 'host', '--array', '1-5', '--', 'true');
  await expect.poll(() => b.ok('explain', capped, '--task', '5')).toMatch('all that its caps allow');
  expect((await b.client.job(capped)).counts.succeeded).toBe(2);

  const long = await c.ok('submit', '--sites', 'host', '--', 'sleep', '600');
  await expect.poll(async () => (await c.client.job(long)).state).toBe('running');
  expect(await host.ok('drain')).toBe('The site is draining, and still holds 1 guest.');
  expect(await host.ok('drain', '--now', '--wait')).toMatch('The site is drained.');
  await c.sees('host', { draining: true, ourTasks: 0 });
  host.edit('2/h', '20/h');
  await host.ok('reload');
  await host.ok('resume');
  await b.ok('wait', capped);
  await c.sees('host', { draining: false, ourTasks: 1 });
});

test('submit names the sites that may receive the files', async () => {
  const [a, b] = await Promise.all(['a', 'b'].map((name) => Site.up(name)));
  await b.join(a);
  await a.sees('b');
  const told = async (...options) => (await a.run('submit', ...options, '--', 'true')).stderr;
  expect(await told()).toMatch('may go to b, and to partners that join later');
  a.edit('# mode = "always"', 'mode = "opt-in"\nto = "b"');
  await a.ok('reload');
  expect(await told()).toMatch('stay at this site');
  expect(await told('--forward')).toMatch('may go to b.');
});

test('a command that follows `daemon &` at once waits for it', async () => {
  const site = new Site(scratch(), 'a', 1);
  await site.ok('init', '--name', 'a', '--listen', '127.0.0.1:0');
  const daemon = start(['daemon', '--dir', 'a'], { cwd: dirname(site.dir) });
  onTestFinished(() => daemon.child.kill() && daemon.done.then(() => powerOff(site.dir)));
  expect(await site.ok('invite')).toMatch(/^intertie1/);
});
