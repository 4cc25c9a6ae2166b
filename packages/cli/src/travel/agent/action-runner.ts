// Carries out the agent's actions. Records are stored at once, and all else goes on in the background.

import { ApiError, UnreachableError } from '@intertie/api';
import {
  type AgentAction,
  type AgentEvent,
  type DeliveryStatus,
  type StepAction,
  type StepResult,
  wordingOf,
} from '@intertie/core';
import pLimit from 'p-limit';
import { describeError } from '../../process/errors.ts';
import { noteJobsAtHome } from '../delivery/activity.ts';
import { settleDelivery } from '../delivery/settle.ts';
import { sweepDeliveries } from '../delivery/sweep.ts';
import { listQueue } from '../slurm/queue.ts';
import { SlurmError } from '../slurm/run-slurm.ts';
import { setStartTime } from '../slurm/task.ts';
import { appendReports, replaceReports } from '../state/saved-reports.ts';
import type { TravelState } from '../state/travel-state.ts';
import type { Log } from './agent-log.ts';
import type { AgentStore } from './agent-store.ts';
import { CopyReceiver } from './copy-receiver.ts';
import { CopySender } from './copy-sender.ts';
import { eventOfJob, type GatewayLink } from './gateway-link.ts';

/** The gateway never had the job, or has removed it. */
const NO_SUCH_JOB = [404, 410];
const TOO_MANY_REQUESTS = 429;

type ActionOf<Kind> = AgentAction & { kind: Kind };

export class ActionRunner {
  readonly #sender: CopySender;
  readonly #receiver: CopyReceiver;
  /** A listing must show the start times that were set before it was asked for. */
  readonly #inQueueOrder = pLimit(1);
  /** A later report takes the place of an earlier one. */
  readonly #inReportOrder = pLimit(1);
  /** A check holds a whole trace and a whole snapshot in memory. */
  readonly #checks = pLimit(1);
  readonly #offers = pLimit(4);
  readonly #settlements = pLimit(4);
  #underWay = 0;

  constructor(
    private readonly state: TravelState,
    private readonly store: AgentStore,
    private readonly gateway: GatewayLink,
    private readonly emit: (event: AgentEvent) => void,
    private readonly log: Log,
  ) {
    this.#sender = new CopySender(state, store, gateway);
    this.#receiver = new CopyReceiver(state, store, gateway);
  }

  get isBusy(): boolean {
    return this.#underWay > 0;
  }

  /** Throws if a record cannot be stored. The agent then ends, and the jobs run at home. */
  carryOut(action: AgentAction): void {
    const { state, store } = this;
    switch (action.kind) {
      case 'save-task':
        store.saveTask(action.record);
        break;
      case 'save-track-records':
        store.saveTrackRecords(action.records);
        break;
      case 'save-reports':
        appendReports(state, action.slurmId, action.reports);
        break;
      case 'forget':
        replaceReports(state, action.submission.slurmId, action.reports);
        store.removeSubmission(action.submission.id);
        break;
      case 'discard':
        this.#sender.forget(action.copy);
        this.#receiver.forget(action.copy);
        store.discardCopy(action.copy);
        break;
      case 'list-queue':
        this.#inBackground(() => this.#inQueueOrder(() => this.#list()), { kind: 'queue' });
        break;
      case 'put-off':
        this.log(`${action.taskIds.join(',')}: ${action.until ? 'put off' : 'no longer put off'}`);
        this.#inBackground(() => this.#inQueueOrder(() => setStartTime(action.taskIds, action.until)));
        break;
      case 'look-up':
      case 'cancel':
        this.#inBackground(() => this.#askGateway(action));
        break;
      case 'settle':
        this.#inBackground(() => this.#settlements(() => this.#settle(action)), {
          kind: 'settled',
          task: action.task,
        });
        break;
      case 'send-reports':
        this.#inBackground(() => this.#inReportOrder(() => this.gateway.client.reportTravel(action.reports)));
        break;
      default:
        this.#inBackground(() => this.#step(action));
    }
  }

  /** Removes old state. */
  sweep(): void {
    this.#inBackground(async () => {
      this.store.sweep(Date.now());
      await sweepDeliveries(this.state);
    });
  }

  #inBackground(work: () => Promise<unknown>, ifFailed?: AgentEvent): void {
    this.#underWay++;
    work()
      .catch((error) => {
        this.log(describeError(error));
        if (ifFailed) this.emit(ifFailed);
      })
      .finally(() => this.#underWay--);
  }

  async #list(): Promise<void> {
    const entries = await listQueue();
    await noteJobsAtHome(
      this.state,
      entries.some(({ phase }) => phase === 'running'),
    );
    this.emit({ kind: 'queue', entries });
  }

  async #askGateway({ kind, job }: ActionOf<'look-up' | 'cancel'>): Promise<void> {
    const { client } = this.gateway;
    if (kind === 'cancel') this.log(`Cancelling job ${job} of the gateway.`);
    try {
      this.emit(eventOfJob(await (kind === 'cancel' ? client.cancel(job) : client.job(job))));
    } catch (error) {
      if (!(error instanceof ApiError && NO_SUCH_JOB.includes(error.status))) throw error;
      this.emit({ kind: 'gateway-job', job, state: 'ended' });
    }
  }

  async #settle({ task, entry }: ActionOf<'settle'>): Promise<void> {
    const status = await settleDelivery({ state: this.state, ...task }, entry);
    if (status.isSettled) this.log(`${task.taskId}: ${describe(status)}`);
    this.emit({ kind: 'settled', task, status });
  }

  async #step(action: StepAction): Promise<void> {
    const result = await this.#doStep(action).catch((error) => resultOfError(action, error));
    this.log(`${action.copy.taskId}: ${describe(result)}`);
    this.emit({ kind: 'step', copy: action.copy, result });
  }

  #doStep(action: StepAction): Promise<StepResult> {
    switch (action.kind) {
      case 'prepare':
        return this.store.hasInputs(action.copy.submissionId)
          ? this.#sender.prepare(action)
          : Promise.resolve({ kind: 'refused', reason: { kind: 'requeued' }, mayPass: false });
      case 'upload':
        return this.#sender.upload(action.copy);
      case 'submit':
        return this.#sender.submit(action.copy);
      case 'check':
        return this.#checks(() => this.#receiver.check(action.copy, action.job));
      case 'offer':
        return this.#offers(() => this.#receiver.offer(action.copy, action.job));
    }
  }
}

function resultOfError({ kind }: StepAction, error: Error): StepResult {
  if (error instanceof UnreachableError) return { kind: 'interrupted', reason: { kind: 'no-gateway' } };
  const reason = { kind: 'agent-failed', subject: error.message } as const;
  const mayPass =
    error instanceof SlurmError || (error instanceof ApiError && error.status >= TOO_MANY_REQUESTS);
  // Whatever stopped an offer, it may have left files that have to be settled.
  return mayPass || kind === 'offer'
    ? { kind: 'interrupted', reason }
    : { kind: 'dropped', reason, mayRetry: true };
}

function describe(result: StepResult | DeliveryStatus): string {
  if ('reason' in result) return `${result.kind}. ${wordingOf(result.reason).reason}`;
  return 'job' in result ? `${result.kind} as job ${result.job} of the gateway` : result.kind;
}
