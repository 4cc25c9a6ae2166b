import { getOrCreate } from '../../../util/collections.ts';
import { HOUR_MS } from '../../../util/time.ts';
import type { HomeReason } from '../../reasons/home-reason.ts';
import type { AgentAction } from '../messages.ts';
import { ModelGateway } from './model-gateway.ts';
import { type JobOptions, ModelSlurm } from './model-slurm.ts';
import { ModelUser, type Surroundings } from './model-user.ts';

const TICK_MS = 250;

/** A cluster, its gateway and its users' agents. */
export class ModelSite implements Surroundings {
  readonly slurm: ModelSlurm;
  readonly gateway: ModelGateway;
  readonly users = new Map<string, ModelUser>();
  latencyMs = (): number => 0;
  interfere: Surroundings['interfere'] = () => undefined;
  /** When Slurm was asked to list its queue, or to change start times. */
  readonly slurmCalls: number[] = [];
  #lines: string[] = [];

  constructor(homeCpus = 4, partnerCpus = 8) {
    this.slurm = new ModelSlurm(homeCpus);
    this.gateway = new ModelGateway(partnerCpus);
  }

  /** Others hold all of the cluster, and by their time limits will for this long. */
  block(forMs = 10 * HOUR_MS): this {
    this.slurm.blocked = { cpus: this.slurm.cpus, until: this.slurm.now + forMs };
    return this;
  }

  unblock(): void {
    this.slurm.blocked = { cpus: 0, until: 0 };
  }

  user(name = 'ada'): ModelUser {
    return getOrCreate(this.users, name, () => new ModelUser(name, this));
  }

  sbatch(options: JobOptions = {}, keptHome?: HomeReason): string {
    const slurmId = this.slurm.submit(options);
    const scriptKey = options.script ?? 'job.sh';
    this.user(options.user).record({
      id: `s${slurmId}`,
      slurmId,
      submittedAt: this.slurm.now,
      scriptKey,
      keptHome,
    });
    return slurmId;
  }

  /** Lets time pass, and returns what the agents did meanwhile, apart from their listings and their bookkeeping. */
  run(forMs: number): string[] {
    for (const end = this.slurm.now + forMs; this.slurm.now < end; ) {
      const now = this.slurm.now + TICK_MS;
      this.slurm.advance(now);
      const changed = this.gateway.advance(now);
      for (const user of this.users.values()) user.advance(now, changed);
    }
    return this.#lines.splice(0);
  }

  onAction(action: AgentAction): void {
    if (action.kind === 'list-queue' || action.kind === 'put-off') this.slurmCalls.push(this.slurm.now);
    if (action.kind === 'put-off') this.#lines.push(`${action.until ? 'put off' : 'lift'} ${action.taskIds}`);
    else if (action.kind === 'cancel') this.#lines.push(`cancel ${this.gateway.copy(action.job).task.id}`);
    else if (['prepare', 'submit', 'check', 'offer'].includes(action.kind) && 'copy' in action)
      this.#lines.push(`${action.kind} ${action.copy.taskId}`);
  }
}
