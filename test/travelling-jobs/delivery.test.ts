// Kills the Slurm job, the agent and the gateways in the midst of deliveries, on real Slurm and as an ordinary user.
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { treeOf } from '../../packages/cli/src/travel/delivery/testing/example.ts';
import { shimsFor } from '../../packages/cli/src/travel/delivery/testing/kill-points.ts';
import { TravelSites } from '../../scripts/support/travel-sites.ts';
import { until } from '../../scripts/support/until.ts';

const [WORK, SHIMS, CONTROL] = ['work', 'shims', 'control'].map((name) => `/home/ada/${name}`);
const TIMEOUT_MS = 300_000;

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

/** deliver.sh takes its programs from beside scontrol. This one also stops the agent at a chosen call. */
const SCONTROL = `echo "$*" >>${CONTROL}/calls
if read -r at call 2>/dev/null <${CONTROL}/stop-at && [ "$(grep -c "$call" ${CONTROL}/calls)" = $at ]; then
  rm ${CONTROL}/stop-at; echo $PPID >${CONTROL}/stopped
  while [ -e ${CONTROL}/stopped ]; do sleep 0.05; done
fi
exec /usr/bin/scontrol "$@"`;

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

describe.skipIf(!inject('travelSites'))('a delivery on real Slurm', () => {
  const sites = new TravelSites(join(mkdtempSync(join(tmpdir(), 'delivery-')), 'sites'));
  const ada = (script) => sites.run('ada', `PATH=${SHIMS}:$PATH; ${script}`, { cwd: WORK });
  const read = (path) => readFileSync(sites.outside(path), 'utf8');
  const prepare = (names) =>
    ada(`for d in ${names.join(' ')}; do mkdir $d; echo in >$d/input; echo old >$d/result; done`);
  const submit = (name, options = '') =>
    `intertie sbatch --parsable -o ${name}.log ${options} job.sh ${name}`;
  const outcome = (name) => [
    treeOf(sites.outside(`${WORK}/${name}`)),
    read(`${WORK}/${name}.log`).replace(/^slurmstepd.*\n/gm, ''),
  ];
  const statesOf = async (id) => (await ada(`squeue -h -r -t all -j ${id} -o %T`)).split('\n');
  const waitFor = (isTrue, what) => until(isTrue, { what, everyMs: 500, timeoutMs: TIMEOUT_MS - 20_000 });
  const completed = (id) =>
    waitFor(async () => (await statesOf(id)).every((state) => state === 'COMPLETED'), `${id} is complete`);

  beforeAll(async () => {
    await sites.up();
    await sites.blockQueue();
    sites.write('ada', `${WORK}/job.sh`, SCRIPT);
    sites.write('ada', `${CONTROL}/calls`, '');
    const shims = [
      ...shimsFor(`${CONTROL}/'"$SLURM_ARRAY_TASK_ID"'`, `. ${CONTROL}/$SLURM_ARRAY_TASK_ID/kill`),
      ['scontrol', SCONTROL],
    ];
    for (const [name, script] of shims)
      sites.write('ada', `${SHIMS}/${name}`, `#!/bin/sh\n${script}\n`, 0o755);
    await ada(`ln -s /usr/bin/sbatch ${SHIMS}; intertie allow ${WORK}`);
  }, TIMEOUT_MS);

  afterAll(() => sites.remove());

  test(
    'has its effects once, whichever of its steps the job is killed at',
    async () => {
      const ways = Object.keys(KILLS);
      const tasks = [
        ...Array.from({ length: JOB_STEPS }, (_, step) => ({ step, way: ways[step % 2] })),
        ...[3, 9, 13].flatMap((step) => ways.slice(2).map((way) => ({ step, way }))),
      ];
      await prepare(tasks.map((_, at) => `t${at}`));
      for (const [at, { step, way }] of tasks.entries())
        for (const [name, text] of Object.entries({ steps: 0, 'kill-at': step, kill: KILLS[way] }))
          sites.write('ada', `${CONTROL}/${at}/${name}`, `${text}\n`);
      const id = await ada(submit('t', `-o t%a.log -a 0-${tasks.length - 1}`));
      const ends = tasks.map(({ way }) => (way === 'scancel' ? 'CANCELLED' : 'COMPLETED'));
      await waitFor(async () => {
        // Slurm puts off a job that another has requeued for two minutes.
        await ada(`for id in $(squeue -h -t PD -j ${id} -o '%i %r' | sed -n 's/ BeginTime//p'); do
        ! squeue -h -j $id -O RestartCnt | grep -q '^[1-9]' || /usr/bin/scontrol update JobId=$id StartTime=now || :; done`);
        return (await statesOf(id)).sort().join() === ends.toSorted().join();
      }, 'all tasks have ended');

      const wasKilled = tasks.map((_, at) => existsSync(sites.outside(`${CONTROL}/${at}/killed`)));
      expect([wasKilled[0], wasKilled[JOB_STEPS - 2], wasKilled[JOB_STEPS - 1]]).toEqual([true, true, false]);
      for (const [at, { step, way }] of tasks.entries()) {
        const expected =
          way === 'scancel' && step === 3 ? [{ input: '644 in\n', result: '644 old\n' }, ''] : [EFFECTS, LOG];
        await expect.poll(() => outcome(`t${at}`), { message: `${way} at step ${step}` }).toEqual(expected);
      }
    },
    TIMEOUT_MS,
  );

  test(
    'has its effects once if the agent or the gateways are killed, or its last check fails',
    async () => {
      const killAgent = () => sites.run('root', `kill -9 ${read(`${CONTROL}/stopped`).trim()}`);
      const killGateways = () => Promise.all(['home', 'partner'].map((site) => sites.killGateway(site)));
      const editInput = async (name) => {
        await ada(`touch ${name}/input`);
        await killAgent();
      };
      // Each is how often the agent has made such a call, and the call.
      const [beforeDownload, afterClaim, halfShrunk] = [
        '2 show job $id',
        '1 $id NumCPUs=2',
        '1 $id NumCPUs=1',
      ];
      const rounds = [
        [beforeDownload, killGateways],
        [afterClaim, killGateways],
        [beforeDownload, killAgent],
        [afterClaim, killAgent],
        [halfShrunk, killAgent],
        [halfShrunk, editInput],
      ];
      const ids = [];
      await prepare(rounds.map((_, at) => `r${at}`));
      for (const [at, [call, strike]] of rounds.entries()) {
        ids.push(await ada(`id=$(${submit(`r${at}`)}); echo "${call}" >${CONTROL}/stop-at; echo $id`));
        await waitFor(
          () => existsSync(sites.outside(`${CONTROL}/stopped`)),
          `the agent makes the call ${call}`,
        );
        await strike(`r${at}`);
        rmSync(sites.outside(`${CONTROL}/stopped`));
        if (strike === killGateways)
          await Promise.all(['home', 'partner'].map((site) => sites.startGateway(site)));
      }
      // No agent is left to end the lease by which the last one put its job off.
      await ada(`scontrol update JobId=${ids.at(-1)} StartTime=now || :`);
      const request = () => ada(`squeue -h -j ${ids.at(-1)} -O RestartCnt,NumCPUs,TimeLimit,Requeue | xargs`);
      await expect.poll(request, { interval: 500 }).toBe('1 2 5:00:00 0');
      await completed(ids[1]);
      await sites.unblockQueue();
      await completed(ids.join());
      for (const at of rounds.keys()) expect(outcome(`r${at}`), `round ${at}`).toEqual([EFFECTS, LOG]);
      expect(read(`${WORK}/r${rounds.length - 1}.log`)).toBe(LOG);
    },
    TIMEOUT_MS,
  );
});
