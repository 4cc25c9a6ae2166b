// The agent as a process, with real Slurm and real gateways. Its decisions are tested in core/travel/agent.
import { mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, inject, test } from 'vitest';
import { TravelSites } from '../../scripts/support/travel-sites.ts';

const SLOWLY = { timeout: 120_000, interval: 300 };

describe.skipIf(!inject('travelSites')).concurrent('the agent', { timeout: 300_000 }, () => {
  const sites = new TravelSites(mkdtempSync(join(tmpdir(), 'agent-')));
  const stateOf = (user, path) =>
    sites.outside(`/home/${user}/.local/state/intertie/slurm/clusters/home/${path}`);
  const leaseOf = (user) => readdirSync(stateOf(user, 'agent-lease'))[0];
  const agentOf = (user) => leaseOf(user).split('.')[1];
  const run = (user, script) => sites.run(user, script, { cwd: 'project' });
  const sbatch = (user, words) => run(user, `intertie sbatch --parsable -c 2 -t 5 ${words}`);
  const reportOn = (user, id) =>
    JSON.parse(
      readFileSync(stateOf(user, `reports/${id}`), 'utf8')
        .split('\n')
        .at(-1),
    );
  const gatewayStateOf = async (user, { job }) =>
    JSON.parse((await sites.attempt(user, `intertie status ${job} --json`)).stdout).state;

  beforeAll(async () => {
    await sites.up();
    await sites.blockQueue();
    for (const user of ['ada', 'bob']) await sites.run(user, 'mkdir project && intertie allow project');
  }, 180_000);
  afterAll(() => sites.remove());

  test("takes an array under %1 and the job after it in order, holds none of its caller's files, and leaves no environment behind", async ({
    expect,
  }) => {
    const step = 'n=$SLURM_ARRAY_TASK_ID; (cat $((n - 1)).txt; echo $n) >$n.txt';
    await run('ada', 'echo 0 >0.txt');
    const array = await run(
      'ada',
      `(flock 200; intertie sbatch --parsable -c 2 -a 1-2%1 --wrap '${step}') 200>~/lock`,
    );
    await run('ada', 'flock --wait 60 ~/lock true');
    await expect.poll(() => run('ada', `readlink /proc/${agentOf('ada')}/cwd`), SLOWLY).toBe('/');
    const last = await sbatch('ada', `-d afterok:${array} --wrap 'tac 2.txt >last.txt'`);
    await expect.poll(() => reportOn('ada', last).state, SLOWLY).toBe('travelled');
    expect(await run('ada', 'cat last.txt')).toBe('2\n1\n0');
    expect(readFileSync(stateOf('ada', 'agent.log'), 'utf8').match(/: submitted/g)).toHaveLength(3);
    await expect.poll(() => leaseOf('ada'), SLOWLY).toBe('free');
    await expect.poll(() => run('ada', 'find ~/.local/state -name inputs.json'), SLOWLY).toBe('');
  });

  test('is revived by `allow` after a kill, with no second copy, and puts a proven job off until it is cancelled', async ({
    expect,
  }) => {
    sites.write('bob', '/home/bob/project/job.sh', '#!/bin/sh\nsleep "$1"\n');
    const first = await sbatch('bob', 'job.sh 4');
    await expect.poll(() => reportOn('bob', first).copies, SLOWLY).toHaveLength(1);
    await run('bob', `kill -KILL ${agentOf('bob')}`);
    await run('bob', 'intertie allow .');
    await expect
      .poll(() => reportOn('bob', first), SLOWLY)
      .toMatchObject({ state: 'travelled', copies: [{}] });

    const second = await sbatch('bob', 'job.sh 280');
    await expect.poll(() => run('bob', `squeue -h -j ${second} -o %r`), SLOWLY).toBe('BeginTime');
    await expect.poll(() => reportOn('bob', second).copies, SLOWLY).toHaveLength(1);
    const [copy] = reportOn('bob', second).copies;
    await run('bob', 'scancel --me');
    await expect.poll(() => gatewayStateOf('bob', copy), SLOWLY).toBe('cancelled');
  });
});
