import { describe, expect, test, vi } from 'vitest';
import { BatchScript } from './batch-script.ts';

const MiB = 2 ** 20;
const MINUTE = 60_000;

function read(header, commandLine = {}) {
  const text = `#!/bin/sh\n${header}\n`;
  return BatchScript.read({ given: 'job.sh', text, file: { path: 'job.sh' } }, commandLine);
}

const sbatch = (options, commandLine = {}) => read(`#SBATCH ${options}`, commandLine);

describe('directives', () => {
  test.each([
    ['-t 10', { timeLimitMs: 10 * MINUTE }],
    ['-t10', { timeLimitMs: 10 * MINUTE }],
    ['--time 1:30 # a comment', { timeLimitMs: 1.5 * MINUTE }],
    ['--time=1-2', { timeLimitMs: 26 * 60 * MINUTE }],
    ['--time=1-0:01:00', { timeLimitMs: 1441 * MINUTE }],
    ['-t 5 --time=0:00:00', { timeLimitMs: undefined }],
    ['--time=UNLIMITED', { timeLimitMs: undefined }],
    ['--job "a # b"', { name: 'a # b' }],
    ["-QJ it\\'s", { name: "it's" }],
    [
      '-a 1,4-10:3%2',
      {
        array: {
          indices: [
            [1, 1, 1],
            [4, 10, 3],
          ],
          concurrency: 2,
        },
      },
    ],
    ['-n4 -c 2 --mem-per-cpu=100', { cpus: 8, memoryBytes: 800 * MiB, ranks: undefined }],
    ['-N 2-4 --ntasks-per-node=3 --mem=1G --gres=gpu', { cpus: 6, memoryBytes: 2048 * MiB, gpus: 2 }],
    ['--gres=gpu:a100:2 --cpus-per-gpu=3 --mem-per-gpu=1G', { gpus: 2, cpus: 6, memoryBytes: 2048 * MiB }],
    ['-n 3 --gpus-per-task=1', { gpus: 3 }],
    ['-G v100:2 --ntasks-per-gpu=2', { gpus: 2, cpus: 4 }],
    ['--mem=0', { memoryBytes: undefined }],
    ['-d afterok:1:2,afterany:3,4', { after: ['1', '2'], afterAny: ['3', '4'] }],
    ['--export=ALL,A=1,\'B="x,y"\'', { env: ['A=1', 'B=x,y'] }],
    ['--no-requeue', { atMostOnce: true }],
    ['--chdir=. --begin=now --account=', { name: 'job.sh' }],
  ])('%s', (options, expected) => {
    const actual = sbatch(options).options;
    for (const [key, value] of Object.entries(expected)) expect(actual[key], key).toEqual(value);
  });

  test.each([
    ['--signal=USR1@60', /--signal is not supported/],
    ['-H', /--hold is not supported/],
    ['-d singleton', /singleton is not supported/],
    ['-d aftercorr:3', /aftercorr is not supported/],
    ['-d afterok:1?afterok:2', /"\?" is not supported/],
    ['--gres=gpu:1,lscratch:10', /Remove lscratch/],
    ['hetjob', /hetjob is not supported/],
    ['--walltime=3', /--walltime is not an option/],
    ['--cpus=2', /--cpus-per-gpu or --cpus-per-task/],
    ['\u2013-time=3', /word processor's dash/],
    ['-J \u201cmy job\u201d', /word processor's quote/],
    ['-J my job', /"job" belongs to no option/],
    ['-J "my job', /never closed/],
    ['--time = 3', /no spaces/],
    ['--array=1-$N', /not expanded/],
    ['--mem=1G --mem-per-cpu=1G', /contradict/],
  ])('%s is refused', (options, message) => {
    expect(() => sbatch(options)).toThrow(message);
    expect(() => sbatch(options)).toThrow(/^job.sh, line 2: /);
  });

  test('site-specific options get one notice together', () => {
    expect(sbatch('-p long -A me --mail-type END').notices).toEqual([
      expect.stringMatching(/--partition, --account, --mail-type\.$/),
    ]);
  });

  test('comments and lines after the first command do not count', () => {
    const { options, notices } = read('##SBATCH -t 1\n# SBATCH -t 2\n  #SBATCH -t 3\ndate\n#SBATCH -t 4');
    expect(options.time).toBeUndefined();
    expect(notices).toEqual([
      expect.stringMatching(/line 4: .*comment/),
      expect.stringMatching(/line 6: .*line 5/),
    ]);
  });

  test('a name alone is exported with its value here', () => {
    vi.stubEnv('SEED', '7');
    expect(sbatch('--export=SEED,NOT_SET_ANYWHERE').options.env).toEqual(['SEED=7']);
    vi.unstubAllEnvs();
  });

  test("with ranks, each gets the share of one of Slurm's tasks", () => {
    const { options, notices } = sbatch('-N 2 -n 4 -c 3 --mem=2G', { ranks: 4 });
    expect(options).toMatchObject({ ranks: 4, cpus: 3, memoryBytes: 1024 * MiB });
    expect(notices).toEqual([]);
  });
});

describe('#INTERTIE lines', () => {
  test('override #SBATCH, yield to the command line, and add up lists', () => {
    const header =
      '#INTERTIE --time 2m --name b --in x --env A=2 --sites b\n#SBATCH -t 1 -J a -c 3 -a 1-2 --export=A=1';
    const { options } = read(header, { name: 'c', in: ['y'], localOnly: true, each: ['*'] });
    expect(options).toMatchObject({
      timeLimitMs: 2 * MINUTE,
      name: 'c',
      cpus: 3,
      in: ['x', 'y'],
      env: ['A=2'],
    });
    expect([options.sites, options.array]).toEqual([undefined, undefined]);
  });

  test.each(['--inn x', '--in a b', '--cpus many', '--help'])('%s is refused', (options) => {
    expect(() => read(`#INTERTIE ${options}`)).toThrow(/^job.sh, line 2: /);
  });
});

test.each([
  ['-J x', undefined, false],
  ['-o %x-%5j.%N.100%%', { stdout: 'job.sh-{job:5}.{site}.100%' }, true],
  [
    '-a 1-2 -o logs/%A_%3a -e ./%j.err',
    { stdout: 'logs/{job}_{index:3}', stderr: '{job}{index:4}.err' },
    false,
  ],
  ['-a 1-2 -o all.log -e all.log', { stdout: 'all-{index}.log' }, true],
  ['-o /dev/null -e /scratch/me/e', { stderr: 'e' }, false],
  [`-o "${process.cwd()}/logs/o"`, { stdout: 'logs/o' }, true],
])('the logs of %s', (options, files, mergesStderr) => {
  const { logFiles, launch } = sbatch(options).launcherFor([[1, 2, 1]]);
  expect(logFiles).toEqual(files);
  expect(launch.mergesStderr).toBe(mergesStderr);
});
