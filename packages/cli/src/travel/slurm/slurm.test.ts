import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, test, vi } from 'vitest';
import { SlurmCluster } from '../../../../../scripts/support/slurm-cluster.ts';
import { listQueue } from './queue.ts';
import { setStartTime, showTask, splitOff } from './task.ts';

describe.skipIf(!inject('slurm'))("Slurm's commands", () => {
  const cluster = new SlurmCluster(mkdtempSync(join(tmpdir(), 'slurm-')));
  const sbatch = async (...words) =>
    (
      await cluster.command('sbatch', '--parsable', '-D/', '-o/dev/null', ...words, '--wrap=sleep 600')
    ).trim();
  const entriesOf = async (id) => (await listQueue()).filter(({ slurmId }) => slurmId === id);
  const phasesOf = async (id) => (await entriesOf(id)).map(({ phase }) => phase);
  let running = '';

  beforeAll(async () => {
    await cluster.up('home', [1]);
    running = await sbatch();
  });
  afterAll(() => cluster.down());

  function asUser() {
    const odd = { SQUEUE_STATES: 'CD', SQUEUE_ARRAY: '1', SLURM_TIME_FORMAT: 'relative', TZ: 'Asia/Tokyo' };
    for (const [name, value] of Object.entries({ ...odd, PATH: `${cluster.bin}:${process.env.PATH}` }))
      vi.stubEnv(name, value);
  }

  test('tell a wait for resources from every other wait, whatever the environment says', async () => {
    asUser();
    const cases = [
      [[], 'waiting'],
      [['--hold'], 'blocked'],
      [[`--dependency=afterok:${running}`], 'blocked'],
      [[`--dependency=afterany:${running}`, '--array=1-3'], 'blocked'],
      [['--dependency=singleton'], 'blocked'],
      [['--partition=short', '--time=60'], 'blocked'],
      [['--begin=now+1hour'], 'deferred'],
    ];
    await expect.poll(() => phasesOf(running)).toEqual(['running']);
    for (const [words, phase] of cases) {
      const id = await sbatch(...words);
      await expect.poll(() => phasesOf(id), { message: words.join(' ') }).toEqual([phase]);
    }
  });

  test('read names and paths that look like fields', async () => {
    asUser();
    const name = 'a|b\n   UserId=x\nNumCPUs=7 é';
    const id = await sbatch(
      '-J',
      name,
      '-o',
      '/tmp/o ut StdErr=x ',
      '--comment=x\n   StdOut=/etc\n   NumCPUs=9',
    );
    expect(await entriesOf(id)).toMatchObject([{ name, cpus: 1 }]);
    expect((await showTask(id)).fields).toMatchObject({
      JobName: name,
      NumCPUs: '1',
      StdOut: '/tmp/o ut StdErr=x ',
    });
    expect(await showTask('999999')).toBeUndefined();
  });

  test('split tasks off an array, put them off and let them go', async () => {
    asUser();
    const id = await sbatch('--array=1-999:2%5');
    await expect.poll(() => phasesOf(id)).toEqual(['waiting']);
    const [{ request }] = await entriesOf(id);
    const tasks = [await splitOff(`${id}_1`), await splitOff(`${id}_3`)];
    expect(new Set([id, ...tasks.map(({ fields }) => fields.JobId)]).size).toBe(3);
    const until = 1000 * Math.floor(Date.now() / 1000 + 3_600);
    await setStartTime([`${id}_1`, `${id}_3`], until);
    const putOff = { phase: 'deferred', eligibleAt: until, request };
    expect((await entriesOf(id)).toSorted((a, b) => a.tasks[0][0] - b.tasks[0][0])).toMatchObject([
      putOff,
      putOff,
      { tasks: [[5, 999, 2]], throttle: 5, request },
    ]);
    await setStartTime([`${id}_1`, `${id}_3`]);
    await expect.poll(() => phasesOf(id)).toEqual(['waiting', 'waiting', 'waiting']);
  });
});
