import { execFile } from 'node:child_process';
import { entryOf } from '@intertie/common';
import type { Launch, Listings, Queue, SubmitAnswer } from '@intertie/core';
import type { ExecutionConfig } from '../../backend/config.ts';
import { TASK_PATH } from '../../scripts/command.ts';
import type { AttemptDir } from '../../spool/attempt-dir.ts';
import type { BatchSystem, JobRequest, RankShell } from '../batch-system.ts';
import type { SlurmSections } from './config.ts';
import { jobOptions, PROBE_MEMORY, probeOptions } from './job-options.ts';
import { listAll, readJobId } from './listings.ts';
import { srunShell } from './srun.ts';
import { failedSubmission } from './states.ts';

const COMMAND_TIMEOUT_MS = 120_000;
const MAX_OUTPUT_BYTES = 256 * 2 ** 20;
/** This much of the gateway's id tells its jobs from those of another gateway under the same account. */
const MARK_CHARS = 8;

/** Runs Slurm's commands directly, with no shell. */
export class Slurm implements BatchSystem {
  readonly name = 'Slurm';
  readonly section = 'slurm';
  readonly cure =
    "Check that sinfo works for the daemon's account, or set slurm.bin and slurm.conf in intertie.toml.";
  readonly timeLimitSource = "Slurm's partition or QOS";
  readonly nodeList = '$SLURM_JOB_NODELIST';
  readonly gpuList = `\${SLURM_STEP_GPUS:-$SLURM_JOB_GPUS}`;
  readonly #mark: string;
  readonly #env: NodeJS.ProcessEnv;
  /** The controller's AuthInfo setting, once it has been asked for. */
  #authInfo: string | undefined;

  constructor(
    private readonly config: SlurmSections & Pick<ExecutionConfig, 'tags'>,
    self: string,
  ) {
    const { bin, conf = process.env.SLURM_CONF } = config.slurm;
    // The environment is minimal, because jobs inherit it and variables such as SQUEUE_STATES would change answers.
    const PATH = [bin, process.env.PATH, TASK_PATH].filter(Boolean).join(':');
    this.#env = { PATH, SLURM_CONF: conf, SLURM_TIME_FORMAT: '%s', LC_ALL: 'C' };
    this.#mark = self.slice(-MARK_CHARS);
  }

  list(): Promise<Listings> {
    return listAll((...command) => this.#ask(...command), this.#mark);
  }

  async submit(request: JobRequest): Promise<SubmitAnswer> {
    const name = `${request.owner}:${this.#mark}:${request.launch.key}`;
    const options = jobOptions(request, name, this.config.slurm.options);
    const { stdout, complaint } = await this.#run('sbatch', ['--parsable', ...options], request.script);
    return complaint === undefined ? { kind: 'sent', id: readJobId(stdout) } : failedSubmission(complaint);
  }

  async submitProbe(queue: Queue, script: string): Promise<SubmitAnswer> {
    const name = `intertie-probe-${this.#mark}-${queue.partition}`;
    await this.#run('scancel', ['--quiet', `--name=${name}`]);
    const options = ['--parsable', ...probeOptions(queue, name, this.config.slurm.options)];
    // A cluster that does not count memory may refuse a request for any.
    let answer = await this.#run('sbatch', [...options, PROBE_MEMORY], script);
    if (answer.complaint?.match(/memory/i)) answer = await this.#run('sbatch', options, script);
    const { stdout, complaint } = answer;
    return complaint === undefined ? { kind: 'sent', id: readJobId(stdout) } : failedSubmission(complaint);
  }

  async cancel(ids: string[], signal?: string): Promise<void> {
    await this.#run('scancel', ['--quiet', ...(signal ? [`--signal=${signal}`] : []), ...ids]);
    // The first signal reaches only the ranks that srun started, and this one only the batch script.
    if (signal) await this.#run('scancel', ['--quiet', '--full', `--signal=${signal}`, ...ids]);
  }

  rankShell(launch: Launch, dir: AttemptDir): RankShell {
    const usesMpi = launch.needs.tags.some((name) => entryOf(this.config.tags, name)?.launcher);
    if (usesMpi && launch.guest && !this.config.slurm.mpi_for_guests)
      throw new Error('this site runs no guest with MPI on several nodes');
    return srunShell(launch, dir, usesMpi);
  }

  async mungeSocket(): Promise<string | undefined> {
    this.#authInfo ??= /^AuthInfo += (.*)$/m.exec(
      (await this.#run('scontrol', ['show', 'config'])).stdout,
    )?.[1];
    return /(?:^|socket=)(\/[^,]+)/.exec(this.#authInfo ?? '')?.[1];
  }

  async #ask(program: string, ...options: string[]): Promise<string> {
    const { stdout, complaint } = await this.#run(program, ['--noheader', '--all', ...options]);
    if (complaint === undefined) return stdout;
    throw new Error(
      `${program} failed: ${complaint.replace('it ended with ENOENT', 'it is not on the PATH')}`,
    );
  }

  /** `complaint` is set if the command failed. */
  #run(program: string, options: string[], input = ''): Promise<{ stdout: string; complaint?: string }> {
    const execOptions = {
      env: this.#env,
      cwd: '/',
      timeout: COMMAND_TIMEOUT_MS,
      killSignal: 'SIGKILL',
      maxBuffer: MAX_OUTPUT_BYTES,
    } as const;
    return new Promise((resolve) => {
      const child = execFile(program, options, execOptions, (error, stdout, stderr) => {
        const errorText = stderr
          .replace(/^\w+: (error|fatal): /gm, '')
          .trim()
          .replaceAll('\n', '; ');
        if (!error) resolve({ stdout });
        else if (error.killed) resolve({ stdout, complaint: 'it timed out' });
        else resolve({ stdout, complaint: errorText || `it ended with ${error.code ?? error.signal}` });
      });
      child.stdin?.on('error', () => undefined).end(input);
    });
  }
}
