// What a gateway makes of agents' reports, as its users and its administrator see it.

import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { ADA } from '../packages/execution/src/testing/traces.ts';
import { Federation } from './support/federation.ts';
import { card, signInLink, textOf, tileOf, unreadableTexts, useChromium } from './support/pages.ts';
import { ask, newUser } from './support/users.ts';

const HOSTILE = `/data/\x1b[2J<img src=x>\`rm\`${'x'.repeat(100)}`;
const SENT = [{ path: '/home/ada/fit', files: 3, bytes: 2048 }];
const reportOf = (slurmId, fields) => ({
  slurmId,
  name: 'fit',
  submittedAt: Number(slurmId),
  copies: [],
  ...fields,
});

describe.runIf(inject('sandboxed') && inject('tracing'))('reported Slurm jobs', () => {
  const net = new Federation();
  let [ada, bob, dropped, delivered] = [];
  const intertie = (words) => net.ok(words.split(' '), net.root);

  beforeAll(async () => {
    await net.up([1, 1]);
    [ada, bob] = [await newUser(net.a, 'ada'), await newUser(net.a, 'bob')];
    const runCopy = async (script) => {
      const { id } = await ada.client.submit({ command: ['sh', '-c', script], forward: true, traced: ADA });
      await net.run(['wait', id], net.root);
      return id;
    };
    [dropped, delivered] = [await runCopy('exit 1'), await runCopy('true')];
    const reason = { kind: 'not-allowed', subject: HOSTILE };
    const copies = [
      { job: dropped, fate: { kind: 'dropped', reason }, sent: SENT },
      { job: delivered, fate: { kind: 'delivered' }, sent: SENT },
    ];
    await ada.client.reportTravel([
      reportOf('9000000001', { tasks: [[1, 3]], state: 'home', reason }),
      reportOf('9000000001', { tasks: [[2, 2]], state: 'travelled', savedMs: 7_200_000, copies }),
    ]);
    await bob.client.reportTravel([
      reportOf('9000000002', { state: 'home', reason: { kind: 'started-at-once' } }),
    ]);
    await net.a.stop('SIGKILL');
    await net.restart(net.a);
  });
  afterAll(() => net.down());

  test("an administrator can explain any user's job, and a host's text stays text", async () => {
    const text = await intertie('explain --slurm 9000000001');
    expect(text).toContain('Task 2 of Slurm job 9000000001 (fit) of ada travelled to b.');
    expect(text).toContain('Tasks 1,3 of Slurm job 9000000001 (fit) of ada stayed at home.');
    expect(text).toMatch(/Sent to b, for 2 copies.*\n {2}\/home\/ada\/fit +3 files/);
    expect(text).not.toContain('\x1b');
  });

  test('an array is one row, and its copies are in no listing', async () => {
    expect(await intertie('jobs')).toMatch(
      /^SLURM JOB.*\n9000000002 .*\n9000000001 .* 2 home, 1 travelled +b .*\n$/,
    );
    expect(JSON.parse(await intertie('jobs --json'))).toEqual([]);
  });

  test('users see only their own', async () => {
    expect((await bob.client.slurmJobs()).map(({ slurmId }) => slurmId)).toEqual(['9000000002']);
    expect(await bob.client.travelSummary()).toMatchObject({ user: 'bob', jobs: 1, droppedCopies: 0 });
    await expect(bob.client.explainSlurmJob('9000000001')).rejects.toMatchObject({ status: 404 });
    await expect(bob.client.travelSummary('ada')).rejects.toMatchObject({ status: 403 });
  });

  test('the command and the metrics sum them up', async () => {
    const summary = JSON.parse(await intertie('travel --json'));
    expect(summary).toMatchObject({
      share: 1 / 4,
      shareOfWaited: 1 / 3,
      savedMs: 7_200_000,
      droppedCopies: 1,
    });
    expect(summary.droppedCpuMs).toBeGreaterThan(0);
    const token = readFileSync(join(net.a.dir, 'metrics.token'), 'utf8').trim();
    const { body } = await ask(net.a, 'GET', '/metrics', { token });
    expect(body).toContain('intertie_travel_home_jobs{reason="not-allowed"} 2\n');
    expect(body).toContain(
      `intertie_travel_copy_cpu_seconds{fate="dropped"} ${summary.droppedCpuMs / 1000}\n`,
    );
  });

  test('what was sent where stays on record when the copies are removed', async () => {
    expect((await ada.client.remove({ jobs: [dropped, delivered] })).refused).toEqual([]);
    const { parts } = await ada.client.explainSlurmJob('9000000001', { task: 2 });
    expect(parts[0].copies).toMatchObject([
      { site: 'b', sent: SENT, fate: 'dropped' },
      { fate: 'delivered' },
    ]);
  });

  describe.skipIf(!inject('chromium'))('in Chromium', () => {
    const open = useChromium();

    test.each([390, 1280])('the pages are readable at a width of %i', async (width) => {
      const page = await open(await signInLink(net.a, 'slurm'), undefined, {
        viewport: { width, height: 800 },
      });
      await tileOf(page, 'Travelled').toEqual(['25%', '1 of 4 jobs']);
      await expect.poll(() => page.evaluate(unreadableTexts)).toEqual([]);
      await page.getByRole('link', { name: '9000000001' }).click();
      await textOf(card(page, 'Tasks 1, 3')).toContain('<img src=x>`rm`');
      await expect.poll(() => page.evaluate(unreadableTexts)).toEqual([]);
    });
  });

  test('a bad report is refused, an unknown reason adds no label, and a disputed id needs a user', async () => {
    const backwards = reportOf('1', { state: 'home', tasks: [[2, 1]] });
    await expect(bob.client.reportTravel([backwards])).rejects.toMatchObject({ status: 400 });
    await bob.client.reportTravel([
      reportOf('9000000001', { state: 'home', reason: { kind: 'constructor' } }),
    ]);
    await expect(net.a.client.explainSlurmJob('9000000001')).rejects.toThrow('Both ada and bob');
    const { parts } = JSON.parse(await intertie('explain --slurm 9000000001 --user bob --json'));
    expect(parts).toMatchObject([{ reason: { kind: 'unknown', subject: 'constructor' } }]);
  });

  test('a restored site has the same records', async () => {
    const records = () =>
      Promise.all([
        net.a.client.travelSummary(),
        net.a.client.explainSlurmJob('9000000001', { user: 'ada' }),
      ]);
    const before = await records();
    await intertie('backup a.tar');
    await net.a.stop();
    rmSync(net.a.dir, { recursive: true });
    await intertie('restore a.tar');
    await net.restart(net.a);
    expect(await records()).toEqual(before);
  });
});
