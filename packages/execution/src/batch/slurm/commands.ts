import { execFile } from 'node:child_process';
import { userInfo } from 'node:os';
import { TASK_PATH } from '../../scripts/command.ts';
import type { SlurmConfig } from './config.ts';
import {
  type ListedNode,
  NODE_FORMAT,
  OWN_FORMAT,
  type OwnJob,
  QUEUE_FORMAT,
  type QueuedJob,
  readJobId,
  readNodes,
  readOwnJobs,
  readQueue,
} from './listings.ts';

const COMMAND_TIMEOUT_MS = 120_000;
const MAX_OUTPUT_BYTES = 256 * 2 ** 20;
/** After these the job is certainly not queued, and may be welcome later. */
const NOT_NOW =
  /connect failure|MaxSubmitJob|GrpSubmitJob|temporarily unable|temporarily unavailable|submissions? (are |is )?disabled|Required (partition|node) not available|nodes are busy/i;
/** After these Slurm has certainly said no. After any other error the job may be queued. */
const REFUSED =
  /invalid|not available|not be satisfied|violates|denied|not permitted|exceed|unrecognized option/i;
const LOST_IN_TRANSIT = /timed out|send failure|receive failure|zero bytes|authentication/i;

/** `sent` has no id if the answer was lost, and the job may then be queued or not. */
export type SbatchAnswer = { kind: 'sent'; id?: string } | { kind: 'not-now' | 'refused'; reason: string };

export interface Listings {
  own: OwnJob[];
  queue: QueuedJob[];
  nodes: ListedNode[];
}

interface Printed {
  stdout: string;
  /** Set if it failed. */
  complaint?: string;
}

/** Slurm's own commands. No shell is involved. */
export class SlurmCommands {
  readonly #env: NodeJS.ProcessEnv;

  constructor({ bin, conf = process.env.SLURM_CONF }: Pick<SlurmConfig, 'bin' | 'conf'>) {
    // Jobs inherit this, and variables such as SBATCH_ACCOUNT or SQUEUE_STATES would change the answers.
    const PATH = [bin, process.env.PATH, TASK_PATH].filter(Boolean).join(':');
    this.#env = { PATH, SLURM_CONF: conf, SLURM_TIME_FORMAT: '%s', LC_ALL: 'C' };
  }

  /** Jobs before nodes, so that one that starts in between is counted twice, and not missed. */
  async list(): Promise<Listings> {
    const own = await this.#ask('squeue', [
      `--user=${userInfo().uid}`,
      '--states=all',
      `--format=${OWN_FORMAT}`,
    ]);
    const queue = await this.#ask('squeue', ['--states=PENDING,RUNNING', `--format=${QUEUE_FORMAT}`]);
    const nodes = await this.#ask('sinfo', ['--Node', `--Format=${NODE_FORMAT}`]);
    return { own: readOwnJobs(own), queue: readQueue(queue), nodes: readNodes(nodes) };
  }

  async submit(options: string[], script: string): Promise<SbatchAnswer> {
    const { stdout, complaint } = await this.#run('sbatch', ['--parsable', ...options], script);
    if (complaint === undefined) return { kind: 'sent', id: readJobId(stdout) };
    if (LOST_IN_TRANSIT.test(complaint)) return { kind: 'sent' };
    if (NOT_NOW.test(complaint)) return { kind: 'not-now', reason: complaint };
    return REFUSED.test(complaint) || /submission failed|ENOENT/.test(complaint)
      ? { kind: 'refused', reason: complaint }
      : { kind: 'sent' };
  }

  /** A job that this misses is still listed at the next look, and is cancelled then. */
  async cancel(ids: string[], signal?: string): Promise<void> {
    await this.#run('scancel', ['--quiet', ...(signal ? [`--signal=${signal}`] : []), ...ids]);
    // That signal reaches only the ranks that srun started, and this one only the batch script.
    if (signal) await this.#run('scancel', ['--quiet', '--full', `--signal=${signal}`, ...ids]);
  }

  async #ask(program: string, options: string[]): Promise<string> {
    const { stdout, complaint } = await this.#run(program, ['--noheader', '--all', ...options]);
    if (complaint === undefined) return stdout;
    throw new Error(`${program} failed: ${complaint}`);
  }

  #run(program: string, options: string[], input = ''): Promise<Printed> {
    const how = {
      env: this.#env,
      cwd: '/',
      timeout: COMMAND_TIMEOUT_MS,
      killSignal: 'SIGKILL',
      maxBuffer: MAX_OUTPUT_BYTES,
    } as const;
    return new Promise((resolve) => {
      const child = execFile(program, options, how, (error, stdout, stderr) => {
        const said = stderr
          .replace(/^\w+: (error|fatal): /gm, '')
          .trim()
          .replaceAll('\n', '; ');
        if (!error) resolve({ stdout });
        else if (error.killed) resolve({ stdout, complaint: 'it timed out' });
        else resolve({ stdout, complaint: said || `it ended with ${error.code ?? error.signal}` });
      });
      child.stdin?.on('error', () => undefined).end(input);
    });
  }
}
