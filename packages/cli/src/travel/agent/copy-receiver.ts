// The steps of a copy that has ended: its check, and the offer of its result.

import type { Client, Explanation } from '@intertie/api';
import {
  type AcceptedCopy,
  CAUSE_FACTS,
  type CopyRef,
  type SlurmTask,
  type StepResult,
} from '@intertie/core';
import { type Blob, type Cause, codecs, LIMITS, TRACE_OUTPUTS } from '@intertie/protocol';
import { concat } from '../../files/hash.ts';
import { readRules } from '../allow/read-rules.ts';
import { checkCopy } from '../check/check-copy.ts';
import { busyPeriods } from '../delivery/activity.ts';
import { downloadFrom } from '../delivery/download.ts';
import { offerDelivery } from '../delivery/offer.ts';
import { withUserLock } from '../delivery/user-lock.ts';
import { showTask } from '../slurm/task.ts';
import { learn } from '../snapshot/lessons.ts';
import { loadSnapshot } from '../snapshot/saved-snapshot.ts';
import type { TravelState } from '../state/travel-state.ts';
import { imageOf, isSystemOutdated } from '../system/system-choices.ts';
import type { AgentStore } from './agent-store.ts';
import type { GatewayLink } from './gateway-link.ts';

/** The fields of `scontrol show job` that a user can change, and that a copy's result may depend on. */
const REQUEST_FIELD =
  /^(JobName|Account|QOS|Partition|TimeLimit|Num(CPUs|Tasks)|CPUs\/Task|MinMemory\w+|TresPer\w+|Features|ReqNodeList|Licenses|Reservation|WorkDir|Std(In|Out|Err)|Restarts)$/;

export class CopyReceiver {
  readonly #accepted = new Map<string, AcceptedCopy>();

  constructor(
    private readonly state: TravelState,
    private readonly store: AgentStore,
    private readonly gateway: GatewayLink,
  ) {}

  async check(copy: CopyRef, job: string): Promise<StepResult> {
    const { client } = this.gateway;
    const [ending, outputs, policy] = await Promise.all([
      client.explain(job, 0),
      outputsOf(client, job),
      this.gateway.policy(),
    ]);
    const traceBlob = outputs.get(TRACE_OUTPUTS.trace);
    if (!traceBlob || traceBlob.bytes > LIMITS.manifestBytes) return withoutResult(ending);
    outputs.delete(TRACE_OUTPUTS.trace);
    const trace = codecs.trace.decode(await concat(await client.download(job, 0, traceBlob.hash)));
    const { facts, scriptKey, workDir, request, task } = this.store.readCopy(copy);
    if (isSystemOutdated(policy, task.fields.Partition ?? '', request))
      return { kind: 'dropped', reason: { kind: 'system-changed' }, mayRetry: true };
    const verdict = await withUserLock(this.state, async () =>
      checkCopy({
        ...facts,
        trace,
        partialSystemDirs: imageOf(request) && policy.image?.partialDirs,
        // A copy that the host stopped has failed, whatever it then exited with.
        exitCode: ending.state === 'succeeded' ? 0 : ending.exitCode || 1,
        outputs: [...outputs.values()],
        snapshot: loadSnapshot(this.store.snapshotDir(copy)),
        rules: readRules(policy),
        busyPeriods: busyPeriods(this.state),
      }),
    );
    learn({ scriptKey, workDir }, verdict.lessons);
    if (verdict.kind === 'dropped')
      return { kind: 'dropped', reason: verdict.reason, mayRetry: verdict.mayRetry };
    this.#accepted.set(copy.key, verdict.copy);
    return { kind: 'accepted', ranMs: ending.runtimeMs ?? 0 };
  }

  async offer(copy: CopyRef, job: string): Promise<StepResult> {
    const accepted = this.#accepted.get(copy.key);
    if (!accepted) throw new Error('the copy was not checked');
    this.forget(copy);
    const saved = this.store.readCopy(copy);
    const task = await showTask(copy.taskId);
    if (task?.fields.JobState !== 'PENDING') {
      const kind = !task || task.fields.JobState === 'CANCELLED' ? 'cancelled' : 'started-first';
      return { kind: 'dropped', reason: { kind }, mayRetry: false };
    }
    if (requestOf(task) !== requestOf(saved.task))
      return { kind: 'dropped', reason: { kind: 'request-changed' }, mayRetry: true };
    const reason = await offerDelivery({
      state: this.state,
      submissionId: copy.submissionId,
      task,
      copy: accepted,
      rules: readRules(await this.gateway.policy()),
      umask: saved.facts.umask,
      download: downloadFrom(this.gateway.client, job),
    });
    return reason
      ? { kind: 'dropped', reason, mayRetry: reason.kind === 'damaged-result' }
      : { kind: 'offered' };
  }

  forget({ key }: CopyRef): void {
    this.#accepted.delete(key);
  }
}

async function outputsOf(client: Client, job: string): Promise<Map<string, Blob>> {
  const outputs = new Map<string, Blob>();
  for await (const page of client.outputs(job))
    for (const { path, content } of page.flatMap(({ files }) => files))
      if (content) outputs.set(path, content);
  return outputs;
}

/** Another copy is worth trying only if the fault was the host's. */
function withoutResult({ cause, detail }: Explanation): StepResult {
  const blame = CAUSE_FACTS[cause as Cause]?.blame;
  const subject = `(${[cause, detail].filter(Boolean).join(': ')})`;
  return { kind: 'dropped', reason: { kind: 'copy-lost', subject }, mayRetry: blame !== 'task' };
}

function requestOf({ fields }: SlurmTask): string {
  return JSON.stringify(Object.entries(fields).filter(([name]) => REQUEST_FIELD.test(name)));
}
