// One user's agent, with the files that outlive it, connected to the models as cli/travel/agent is to the real things.

import { cloneDeep } from 'es-toolkit';
import type { TravelReport } from '../../reports/report.ts';
import type { SlurmSubmission } from '../../submission/submission.ts';
import { TravelAgent } from '../agent.ts';
import type { AgentAction, AgentEvent, StepAction, StepResult } from '../messages.ts';
import type { TaskRecord } from '../task-record.ts';
import type { TrackRecord } from '../track-records.ts';
import type { ModelCopy, ModelGateway } from './model-gateway.ts';
import type { ModelSlurm, ModelTask } from './model-slurm.ts';

export interface Surroundings {
  slurm: ModelSlurm;
  gateway: ModelGateway;
  /** How long an action takes to have its effect, and again to be answered. */
  latencyMs(): number;
  /** Takes the place of a step's usual result. */
  interfere(action: StepAction, task: ModelTask): StepResult | undefined;
  onAction(action: AgentAction): void;
}

export class ModelUser {
  agent?: TravelAgent;
  readonly submissions = new Map<string, SlurmSubmission>();
  readonly reports: TravelReport[] = [];
  /** When each copy's snapshot was taken, for those whose files have not been discarded. */
  readonly snapshots = new Map<string, number>();
  readonly #records = new Map<string, TaskRecord>();
  readonly #sharedSnapshots = new Map<string, number>();
  #trackRecords: TrackRecord[] = [];
  #events: AgentEvent[] = [];
  #timers: { at: number; run(): void }[] = [];
  #announced?: string;

  constructor(
    readonly name: string,
    private readonly world: Surroundings,
  ) {}

  record(submission: SlurmSubmission): void {
    this.submissions.set(submission.id, submission);
    if (this.agent) this.#events.push({ kind: 'submission', submission, records: [], reports: [] });
    else this.start();
  }

  start(): void {
    if (this.agent) return;
    this.agent = new TravelAgent(cloneDeep(this.#trackRecords));
    this.#events = [...this.submissions.values()].map((submission) => ({
      kind: 'submission',
      submission,
      records: cloneDeep(
        [...this.#records.values()].filter(({ submissionId }) => submissionId === submission.id),
      ),
      reports: this.reports.filter(({ slurmId }) => slurmId === submission.slurmId),
    }));
  }

  kill(): void {
    [this.agent, this.#timers, this.#announced] = [undefined, [], undefined];
  }

  /** The latest report on the task. */
  reportOn({ slurmId, index = 0 }: ModelTask): TravelReport | undefined {
    const covers = ({ tasks = [[0, 0]] }: TravelReport): boolean =>
      tasks.some(([first = 0, last = 0]) => first <= index && index <= last);
    return this.reports.findLast((report) => report.slurmId === slurmId && covers(report));
  }

  advance(now: number, changedCopies: ModelCopy[]): void {
    const { agent } = this;
    if (!agent) return;
    const due = this.#timers.filter(({ at }) => at <= now);
    this.#timers = this.#timers.filter(({ at }) => at > now);
    for (const { run } of due) run();
    this.#observe(agent, changedCopies);
    for (const action of agent.step(this.#events.splice(0), { monotonicMs: now, wallMs: now })) {
      this.world.onAction(action);
      this.#carryOut(action);
    }
    if (agent.isFinished && this.#timers.length === 0) this.kill();
  }

  #observe(agent: TravelAgent, changedCopies: ModelCopy[]): void {
    const { gateway, slurm } = this.world;
    const { isUp, rulesVersion, idleCpus, mostCpus } = gateway;
    const version = isUp ? rulesVersion : undefined;
    if (version !== this.#announced)
      this.#events.push(isUp ? { kind: 'gateway', id: 'home', rulesVersion } : { kind: 'gateway-lost' });
    this.#announced = version;
    if (isUp) {
      this.#events.push({
        kind: 'partners',
        partners: { count: 1, idleCpus, mostCpus, areIdle: idleCpus === mostCpus },
      });
      for (const { id, state } of changedCopies) this.#events.push({ kind: 'gateway-job', job: id, state });
    }
    for (const [submissionId, taskIds] of agent.copiedTasks) {
      for (const taskId of taskIds)
        if (slurm.task(taskId).claim === 'job')
          this.#events.push({ kind: 'started-at-home', task: { submissionId, taskId }, restartCount: 0 });
    }
  }

  #carryOut(action: AgentAction): void {
    const { slurm, gateway } = this.world;
    if (action.kind === 'save-task') this.#records.set(action.record.taskId, cloneDeep(action.record));
    else if (action.kind === 'save-track-records') this.#trackRecords = cloneDeep(action.records);
    else if (action.kind === 'save-reports') this.reports.push(...cloneDeep(action.reports));
    else if (action.kind === 'discard') this.snapshots.delete(action.copy.key);
    else if (action.kind === 'forget') this.submissions.delete(action.submission.id);
    else if (action.kind === 'list-queue')
      this.#later(() => ({ kind: 'queue', entries: slurm.list(this.name) }));
    else if (action.kind === 'put-off') {
      for (const task of action.taskIds.map((id) => slurm.task(id)))
        if (task.state === 'PENDING') [task.beginAt, task.isSplit] = [action.until ?? slurm.now, true];
    } else if (action.kind === 'look-up' || action.kind === 'cancel') {
      this.#later(() => {
        if (!gateway.isUp) return undefined;
        if (action.kind === 'cancel') gateway.copy(action.job).state = 'ended';
        return { kind: 'gateway-job', job: action.job, state: gateway.copy(action.job).state };
      });
    } else if (action.kind === 'settle') this.#later(() => this.#settle(action));
    else if ('copy' in action)
      this.#later(() => ({ kind: 'step', copy: action.copy, result: this.#step(action) }));
  }

  #later(effect: () => AgentEvent | undefined): void {
    const after = (run: () => void): unknown =>
      this.#timers.push({ at: this.world.slurm.now + this.world.latencyMs(), run });
    after(() => {
      const event = effect();
      if (event) after(() => this.#events.push(event));
    });
  }

  #settle({ task }: AgentAction & { kind: 'settle' }): AgentEvent {
    const { claim, state, endedAt } = this.world.slurm.task(task.taskId);
    if (claim !== 'agent') return { kind: 'settled', task, status: { kind: 'none', isSettled: true } };
    const reason = { kind: 'stopped-before-delivery' } as const;
    const status =
      state === 'CANCELLED' ? ({ kind: 'withdrawn', reason } as const) : ({ kind: 'delivered' } as const);
    return { kind: 'settled', task, status: { ...status, isSettled: endedAt !== undefined } };
  }

  #step(action: StepAction): StepResult {
    const { slurm, gateway } = this.world;
    const { key, taskId, submissionId } = action.copy;
    const task = slurm.task(taskId);
    if (!gateway.isUp) return { kind: 'interrupted', reason: { kind: 'no-gateway' } };
    const result = this.world.interfere(action, task);
    if (result) return result;
    switch (action.kind) {
      case 'prepare': {
        if (task.state !== 'PENDING') return lostRace(task);
        task.isSplit = true;
        if (!action.mayShareSnapshot) this.#sharedSnapshots.set(submissionId, slurm.now);
        this.snapshots.set(key, this.#sharedSnapshots.get(submissionId) ?? slurm.now);
        const { throttle } = task;
        return {
          kind: 'prepared',
          prepared: { sent: [], transferMs: 0, partnerWaitMs: 0, throttle, hasDeadline: false },
        };
      }
      case 'upload':
        return { kind: 'uploaded' };
      case 'submit':
        return {
          kind: 'submitted',
          job: gateway.submit(key, task, this.snapshots.get(key) ?? Number.NaN).id,
        };
      case 'check':
        return { kind: 'accepted', ranMs: task.runtimeMs };
      case 'offer':
        if (task.state !== 'PENDING' || task.claim) return lostRace(task);
        task.claim = 'agent';
        gateway.copy(action.job).isDelivered = true;
        return { kind: 'offered' };
    }
  }
}

function lostRace({ state }: ModelTask): StepResult {
  return {
    kind: 'dropped',
    reason: { kind: state === 'CANCELLED' ? 'cancelled' : 'started-first' },
    mayRetry: false,
  };
}
