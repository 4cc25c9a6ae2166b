// Kills the Slurm job, the agent and the gateways in the midst of deliveries, on real Slurm and as an ordinary user.
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, inject, test } from 'vitest';
import { treeOf } from '../../packages/cli/src/travel/delivery/testing/example.ts';
import { AGENT_STOPPER, shimsFor } from '../../packages/cli/src/travel/delivery/testing/kill-points.ts';
import { HOME_AND_PARTNER, TravelSites } from '../../scripts/support/travel-sites.ts';
import { until } from '../../scripts/support/until.ts';

const TIMEOUT_MS = 600_000;

/** A second run would fail, or add a second row. */
const SCRIPT = `#!/bin/bash
#SBATCH -c 2 -t 300 --no-requeue --open-mode=append --signal=B:USR2@60
set -e
PATH=/usr/bin
cd "$1\${SLURM_ARRAY_TASK_ID-}"
echo row >>rows; mkdir done; mv input done/; cat done/input >result
echo "$SLURM_CPUS_ON_NODE CPUs, \${SLURM_RESTART_COUNT-no} restarts"
`;
const EFFECTS = { rows: '644 row\n', done: '755 /', 'done/input': '644 in\n', result: '644 in\n' };
const LOG = '2 CPUs, no restarts\n';

/** SLURM_JOB_ID would name the whole array in its last task. */
const TASK = '"$SLURM_ARRAY_JOB_ID"_"$SLURM_ARRAY_TASK_ID"';
const KILLS = {
  'kill -9': 'kill -9 0',
  requeue: `/usr/bin/scontrol requeue ${TASK}; kill -9 0`,
  scancel: `scancel ${TASK}; kill -9 0`,
  'requeue, survived': `/usr/bin/scontrol requeue ${TASK}; sleep 0.5`,
};
/** One more than this delivery has. */
const JOB_STEPS = 19;

/** Each user has an agent, so several rounds go on at once. The jobs of ada are killed, and the agents of the others. */
const AGENT_USERS = ['bob', 'carol'];
const INTERTIE = 'node --require ~/stopper.cjs "$(which intertie)"';
const USERS = ['ada', ...AGENT_USERS];

describe.skipIf(!inject('travelSites'))('a delivery on real Slurm', { timeout: TIMEOUT_MS }, () => {
  const sites = new TravelSites(mkdtempSync(join(tmpdir(), 'delivery-')), {
    ...HOME_AND_PARTNER,
    users: { home: USERS },
  });
  const fileOf = (user, path) => sites.outside(`/home/${user}/${path}`);
  const read = (user, path) => readFileSync(fileOf(user, path), 'utf8');
  const run = (user, script) => sites.run(user, `PATH=~/shims:$PATH; ${script}`, { cwd: 'work' });
  const waitFor = (isTrue, what, everyMs = 50) => until(isTrue, { what, everyMs, timeoutMs: TIMEOUT_MS / 2 });
  const prepare = (names) =>
    `for d in ${names.join(' ')}; do mkdir $d; echo in >$d/input; echo old >$d/result; done`;
  const outcome = (user, name) => [
    treeOf(fileOf(user, `work/${name}`)),
    read(user, `work/${name}.log`).replace(/^slurmstepd.*\n/gm, ''),
  ];
  const completed = (id) =>
    waitFor(
      () => sites.completions().some(({ JobId, JobState }) => JobId === id && JobState === 'COMPLETED'),
      `${id} is complete`,
    );

  /** Submits a job, and lets the agent run up to the step that `stopAt` names. */
  async function submitAndStop(user, name, stopAt) {
    const id = await run(
      user,
      `${prepare([name])}; id=$(${INTERTIE} sbatch --parsable -o ${name}.log job.sh ${name}); echo $id ${stopAt} >~/stop-at; echo $id`,
    );
    await waitFor(() => existsSync(fileOf(user, 'stopped')), `the agent of ${id} stops at ${stopAt}`);
    const [pid, call] = read(user, 'stopped').split(/ (.*)/s);
    const resume = () => rmSync(fileOf(user, 'stopped'));
    const kill = () =>
      run(user, `kill -9 ${pid}; while [ -e /proc/${pid}/exe ]; do sleep 0.05; done; rm ~/stopped`);
    return { id, name, call, resume, kill };
  }

  beforeAll(async () => {
    await sites.up();
    await sites.blockQueue();
    for (const user of USERS) {
      sites.write(user, `/home/${user}/work/job.sh`, SCRIPT);
      sites.write(user, `/home/${user}/stopper.cjs`, AGENT_STOPPER);
    }
    const control = '/home/ada/control';
    for (const [name, script] of shimsFor(
      `${control}/'"$SLURM_ARRAY_TASK_ID"'`,
      `. ${control}/$SLURM_ARRAY_TASK_ID/kill`,
    ))
      sites.write('ada', `/home/ada/shims/${name}`, `#!/bin/sh\n${script}\n`, 0o755);
    // deliver.sh takes its programs from beside scontrol.
    await run('ada', 'ln -s /usr/bin/sbatch /usr/bin/scontrol ~/shims');
    await Promise.all(USERS.map((user) => run(user, 'intertie allow .')));
  }, TIMEOUT_MS);

  afterAll(() => sites.remove());

  test.concurrent('has its effects once, whichever of its steps the job is killed at', async ({ expect }) => {
    const ways = Object.keys(KILLS);
    const tasks = [
      ...Array.from({ length: JOB_STEPS }, (_, step) => ({ step, way: ways[step % 2] })),
      ...[3, 9, 13].flatMap((step) => ways.slice(2).map((way) => ({ step, way }))),
    ];
    for (const [at, { step, way }] of tasks.entries())
      for (const [name, text] of Object.entries({ steps: 0, 'kill-at': step, kill: KILLS[way] }))
        sites.write('ada', `/home/ada/control/${at}/${name}`, `${text}\n`);
    const submit = `intertie sbatch --parsable -o t%a.log -a 0-${tasks.length - 1} job.sh t`;
    const id = await run('ada', `${prepare(tasks.map((_, at) => `t${at}`))}; ${submit}`);
    const ends = tasks.map(({ way }) => (way === 'scancel' ? 'CANCELLED' : 'COMPLETED'));
    const haveEnded = async () => {
      const listing = await run('ada', `squeue -h -r -t all -j ${id} -O JobArrayID,State,Reason,RestartCnt`);
      const rows = listing.split('\n').map((line) => line.split(/ +/));
      // Slurm puts off a job that another has requeued for two minutes.
      const putOff = rows.filter(
        ([, state, reason, restarts]) => state === 'PENDING' && reason === 'BeginTime' && restarts > 0,
      );
      if (putOff.length > 0)
        await run(
          'ada',
          putOff.map(([task]) => `scontrol update JobId=${task} StartTime=now || :`).join('\n'),
        );
      return (
        rows
          .map(([, state]) => state)
          .sort()
          .join() === ends.toSorted().join()
      );
    };
    await waitFor(haveEnded, 'all tasks have ended', 2_000);

    const wasKilled = tasks.map((_, at) => existsSync(fileOf('ada', `control/${at}/killed`)));
    expect(wasKilled.slice(0, JOB_STEPS)).toEqual([...Array(JOB_STEPS - 1).fill(true), false]);
    for (const [at, { step, way }] of tasks.entries()) {
      const expected =
        way === 'scancel' && step === 3 ? [{ input: '644 in\n', result: '644 old\n' }, ''] : [EFFECTS, LOG];
      await expect
        .poll(() => outcome('ada', `t${at}`), { message: `${way} at step ${step}` })
        .toEqual(expected);
    }
  });

  test.concurrent('has its effects once, whichever of its steps the agent is killed at', async ({
    expect,
  }) => {
    const rounds = [];
    let steps = 0;
    // Each submission starts the agent that finishes the round before it.
    const play = async (user) => {
      while (!rounds.some(({ call }) => call.includes('/settled'))) {
        const step = steps++;
        const round = await submitAndStop(user, `a${step}`, `change ${step}`);
        rounds.push({ ...round, user });
        await round.kill();
      }
      await run(user, `${INTERTIE} sbatch --hold job.sh`);
    };
    await Promise.all(AGENT_USERS.map(play));
    for (const { id, user, name, call } of rounds) {
      await completed(id);
      expect(outcome(user, name), call).toEqual([EFFECTS, LOG]);
    }
    const calls = rounds.map(({ call }) => call).join('\n');
    for (const step of [/renameSync/, /symlinkSync.*claims/, /NumCPUs=2/, /lowered/, /NumCPUs=1/, /shrunk/])
      expect(calls).toMatch(step);
  });

  test("has its effects once, whichever of the agent's requests a gateway is killed at", async ({
    expect,
  }) => {
    const calls = [];
    for (let isLast = false; !isLast; ) {
      const { id, name, call, resume } = await submitAndStop(
        'bob',
        `g${calls.length}`,
        `request ${calls.length}`,
      );
      calls.push(call);
      await sites.killGateway('home');
      resume();
      // After the claim the gateway stays dead, through all the steps that remain.
      isLast = call.includes('claims');
      if (isLast) await completed(id);
      await sites.startGateway('home');
      await completed(id);
      expect(outcome('bob', name), call).toEqual([EFFECTS, LOG]);
    }
    expect(calls.join('\n')).toMatch(/outputs.*\/files\/.*\/files"/s);

    // The partner is dead at every step.
    const { id, name, resume } = await submitAndStop('bob', 'partner', 'request 0');
    await sites.killGateway('partner');
    resume();
    await completed(id);
    expect(outcome('bob', name)).toEqual([EFFECTS, LOG]);
    await sites.startGateway('partner');
  });

  test('runs the script at full size, with no agent, if its last check fails', async ({ expect }) => {
    const { id, name, kill } = await submitAndStop('carol', 'edited', 'NumCPUs=1 0');
    await run('carol', `touch ${name}/input`);
    await kill();
    // No agent is left to end the lease by which the last one put its job off.
    await run('carol', `scontrol update JobId=${id} StartTime=now || :`);
    await sites.unblockQueue();
    await completed(id);
    const request = await run(
      'carol',
      `squeue -h -t all -j ${id} -O RestartCnt,NumCPUs,TimeLimit,Requeue | xargs`,
    );
    expect([request, treeOf(fileOf('carol', `work/${name}`)), read('carol', `work/${name}.log`)]).toEqual([
      '1 2 5:00:00 0',
      EFFECTS,
      LOG,
    ]);
  });
});
