// A copy's start script and its srun, against the same job under Slurm. Bubblewrap only puts their trees in place.
import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { type CopyPlan, describeCopy } from '../../packages/cli/src/travel/copy/describe-copy.ts';
import { showTask, updateTask } from '../../packages/cli/src/travel/slurm/task.ts';
import { SRUN_SIGN_DIR } from '../../packages/core/src/index.ts';
import { until } from '../../scripts/support/until.ts';
import { SbatchSession } from '../support/sbatch-session.ts';

const RULES = { optionTags: {}, variables: {} } as never;
const OF_ONE_RUN = /\b(HOSTNAME|SLURMD_NODENAME|SLURM_(\w*NODELIST|TOPOLOGY_ADDR|TASK_PID|\w+_PORT))=.*/g;
const SHOW_ENVIRONMENT = `#!/bin/sh
#SBATCH -o log
sort -z /proc/$$/environ; umask; pwd -P; basename $0; printf '[%s]' "$@"; ulimit -s; readlink /proc/$$/fd/[012]`;

/** Nodes have two threads to a core and GPUs, and jobs get whole cores and some memory. */
const asAtLargeSites = (configuration) =>
  `GresTypes=gpu\nDefMemPerCPU=100\n${configuration}`
    .replace('CR_CPU', 'CR_Core_Memory')
    .replaceAll('CPUs=8', 'Sockets=1 CoresPerSocket=4 ThreadsPerCore=2 Gres=gpu:big:2');

describe.runIf(inject('slurm') && inject('sandboxed') && inject('tracing'))(
  'the start script of a copy',
  () => {
    let session: SbatchSession;
    const { PATH } = process.env;
    beforeAll(async () => {
      session = new SbatchSession();
      session.write(session.cluster.dir, {
        'gres.conf': 'Name=gpu Type=big File=/dev/zero\nName=gpu Type=big File=/dev/full\n',
      });
      await session.up(asAtLargeSites);
      process.env.PATH = `${session.cluster.bin}:${PATH}`;
    });
    afterAll(async () => {
      process.env.PATH = PATH;
      await session?.down();
    });

    async function submit(dir, words, { index = '', before = '' } = {}) {
      const { stdout, stderr } = await session.run(dir, `${before}\nintertie sbatch --parsable -H ${words}`);
      expect(stderr).toBe('');
      const id = `${stdout.trim()}${index && `_${index}`}`;
      if (index) await updateTask(id, { Nice: 0 });
      const [submission, task] = [session.submission(stdout), await showTask(id)];
      if (!submission || !task) throw new Error(`${id} was not submitted`);
      return {
        id,
        copy: (await describeCopy({ state: session.state, submission, task, rules: RULES })) as CopyPlan,
      };
    }

    /** Resolves to the sign that the stand-in for srun left, if any. */
    async function runCopy(copy: CopyPlan) {
      expect(copy).toHaveProperty('trees');
      const dir = session.newDirectory();
      const mounts = ['--dev-bind', '/', '/', '--tmpfs', '/run', '--tmpfs', '/dev/shm'];
      for (const [at, tree] of copy.trees.entries()) {
        const { entries, readBlobs } = await tree.read();
        for (const { path, content } of entries) {
          const target = join(dir, `${at}`, path);
          mkdirSync(content ? dirname(target) : target, { recursive: true });
          if (!content) continue;
          for await (const { chunks } of readBlobs(new Set([content.hash])))
            for await (const chunk of chunks) writeFileSync(target, chunk, { flag: 'a', mode: 0o755 });
        }
        mounts.push('--ro-bind', join(dir, `${at}/root`), tree.path);
      }
      const trace = ['-f', '--seccomp-bpf', '-e', 'trace=%file', '-o', join(dir, 'trace')];
      const sandbox = ['bwrap', '--unshare-pid', '--unshare-net', ...mounts, '--proc', '/proc'];
      const start = [
        'sh',
        '-c',
        `umask ${copy.request.umask?.toString(8)}; exec "$@"`,
        'sh',
        ...copy.request.command,
      ];
      const env = { PATH, INTERTIE_JOB_ID: '1', OMP_NUM_THREADS: '1', CUDA_VISIBLE_DEVICES: '0,1' };
      await new Promise((resolve) => execFile('strace', [...trace, ...sandbox, ...start], { env }, resolve));
      return new RegExp(`${SRUN_SIGN_DIR}/([^"]+)"`).exec(session.read(dir, 'trace'))?.[1];
    }

    /** Takes the files that the job made out of the way, and gives their text. */
    function takeResults(dir) {
      const made = readdirSync(dir, { recursive: true, encoding: 'utf8' }).filter(
        (name) => !/^(sub|job\.sh)$/.test(name),
      );
      const results = made.map((name) => [
        name,
        session.read(dir, name).replaceAll('\0', '\n').replace(OF_ONE_RUN, '$1'),
      ]);
      const away = session.newDirectory();
      for (const [at, name] of made.entries()) renameSync(join(dir, name), join(away, `${at}`));
      return Object.fromEntries(results);
    }

    async function compare(script, words, options = {}) {
      const dir = session.newDirectory({ 'job.sh': script });
      mkdirSync(join(dir, 'sub'));
      const { id, copy } = await submit(dir, words, options);
      expect(await runCopy(copy)).toBeUndefined();
      const atPartner = takeResults(dir);
      await session.cluster.command('scontrol', 'release', id);
      await until(async () => (await showTask(id))?.fields.JobState === 'COMPLETED');
      expect(atPartner).toEqual(takeResults(dir));
      expect(Object.keys(atPartner)).not.toEqual([]);
    }

    test.concurrent.for([
      [
        `job.sh '' "it's" $'a\\nb'`,
        { before: 'module() { :; }; export -f module; umask 077; ulimit -Ss 4000' },
      ],
      [
        '-n 2 -c 2 --mem=1G -A lab -m cyclic --open-mode=append -D sub job.sh',
        { before: 'export TMPDIR=/var/tmp' },
      ],
      [
        '--ntasks-per-node=2 --mem-per-cpu=10 -J alone -d singleton -p short --hint=nomultithread --export=ALL job.sh',
        {},
      ],
      ['--mincpus=3 --ntasks-per-core=1 --threads-per-core=1 job.sh', { before: 'export SBATCH_JOB_NAME=n' }],
      ['<job.sh', {}],
      ['-n 3 job.sh', {}],
      ['-c 3 job.sh', {}],
      ['-c 3 --hint=nomultithread job.sh', {}],
      ['--gres=gpu:2 --mem-per-gpu=1G --cpus-per-gpu=2 job.sh', {}],
      ['-n 2 --gpus-per-task=1 job.sh', {}],
      ['-G 2 job.sh', {}],
      ['-a 2,10-20:5%2 -c 2 -t 9 --signal=USR2@90 --wckey=w job.sh', { index: '15' }],
    ] as const)('gives the environment of `sbatch %s`', ([words, options]) =>
      compare(SHOW_ENVIRONMENT, words, options),
    );

    test.concurrent('adds the variables of --export and of a login', () =>
      compare(
        '#!/bin/sh\necho "$A $B $USER $SLURM_EXPORT_ENV $SLURM_GET_USER_ENV"',
        '--export=ALL,A=1,B=x=y job.sh',
        {
          before: 'export A=0',
        },
      ));

    test.concurrent.for([
      ['', {}],
      ['-a 3', { index: '3' }],
      [`-J 'a b' -o '%j %J %A %a %n %t %s %u %x %N' -e sub/%5j-%20A-%%j-%4x`, {}],
      [`-a 7 -o %A_%3a -e 'a\\-%j'`, { index: '7' }],
      ['-o none -e err', {}],
      ['-D sub -o ../out -e /dev/null', {}],
    ] as const)('names the logs of `sbatch %s` as Slurm does', ([words, options]) =>
      compare('#!/bin/sh\necho out; echo err >&2; echo again', `${words} job.sh`, options),
    );

    test.concurrent.for(['<job.sh', '-G 2 -c 3 --export=ALL,A=1 job.sh', '--gpus-per-task=2 -n 1 job.sh'])(
      'runs a step of `sbatch %s`',
      (words) => compare(`#!/bin/bash\nA=2 srun env -0 | sort -z | grep -zE '^(A=|SLURM|SRUN|CUDA)'`, words),
    );

    test.concurrent('runs steps as srun does', () =>
      compare(
        `#!/bin/bash
module() { :; }; export -f module
srun env | sort >all
srun -n1 env -0 | sort -z >one
srun -n1 -c1 -J step --export=ALL,A=1 -D sub env -0 | sort -z >small
srun --exclusive -n1 -N1 env -0 | sort -z >exclusive
srun -l printf 'a\\nb' | sort
srun -n1 sh -c 'echo $0 >/dev/stdout; ls nothing 2>&1 || :'
printf '1\\n2\\n' | while read -r line; do srun sh -c "echo $line; cat" | sort; done
srun --unbuffered --output %j_%t.out --error %j_%t.err sh -c 'echo $SLURM_PROCID; echo $SLURM_STEP_ID >&2'
srun -n1 -o shared-%s sh -c 'echo both >&2'
for each in 1 2; do srun --exact -n1 -c2 touch $each & done; wait`,
        '-n 2 -c 2 job.sh',
      ));

    test.concurrent.for([
      ['srun false', 'a task that fails'],
      ['srun nothing', 'a program that is not on the PATH'],
      ['srun -u ls', '--unbuffered'],
      ['srun --cpu-bind=none ls', '--cpu-bind'],
      ['srun -n 99 ls', 'options that it refuses or does not know'],
      [`srun sh -c 'sleep 3 >/dev/null 2>&1 &'`, 'a task that leaves a process behind'],
      [
        `srun sh -c 'touch on; until [ -e off ]; do sleep 0.1; done' & until [ -e on ]; do sleep 0.1; done; srun true; touch off`,
        'a step that has to wait for another',
      ],
    ])('leaves a sign for `%s`, though the script goes on', async ([line, sign]) => {
      const dir = session.newDirectory({ 'job.sh': `#!/bin/sh\n${line}\nexit 0` });
      expect(await runCopy((await submit(dir, 'job.sh')).copy)).toBe(sign);
    });

    test.concurrent.for([
      ['-n 12 job.sh', '', { kind: 'several-nodes' }],
      ['-w n1 job.sh', '', { kind: 'unmapped-option', subject: 'nodelist=n1' }],
      ['--gres=gpu:big:1 job.sh', '', { kind: 'unmapped-option', subject: 'gres=gpu:big' }],
      ['-o missing/log job.sh', '', { kind: 'unwritable-log' }],
      ['-t 1 --signal=B:USR1 job.sh', '', { kind: 'early-signal' }],
      ['job.sh', 'export MAX_TOKENS=5', { kind: 'secret-variable', subject: 'MAX_TOKENS' }],
      ['--export=ALL,SSH_X=1 job.sh', '', { kind: 'secret-in-submission', subject: '--export' }],
      ['job.sh --api-key abc123', '', { kind: 'secret-in-submission', subject: 'its arguments' }],
      [
        'job.sh a-token-of-our-own',
        'export INTERTIE_TOKEN=a-token-of-our-own',
        { kind: 'secret-in-submission' },
      ],
      [
        '-c 2 --mem-per-cpu=1G -t 5 --signal=USR2@90 job.sh',
        '',
        { request: { cpus: 2, memoryBytes: 2 ** 31, timeLimitMs: 210_000 } },
      ],
    ] as const)('decides on `sbatch %s` after `%s`', async ([words, before, expected]) => {
      const { copy } = await submit(session.newDirectory({ 'job.sh': '#!/bin/sh\n' }), words, { before });
      expect(copy).toMatchObject(expected);
    });
  },
);
