// The steps of a copy up to its submission at the gateway.

import { linkSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  ApiError,
  type EstimateInfo,
  type JobRequest,
  type MountRequest,
  type TravelPolicy,
} from '@intertie/api';
import type { CopyRef, HomeReason, SlurmTask, StepAction, StepResult, TravelRules } from '@intertie/core';
import { minBy } from 'es-toolkit';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { describeTree, sendTree } from '../../trees/send.ts';
import type { TreeSource } from '../../trees/tree-source.ts';
import { readRules } from '../allow/read-rules.ts';
import { slurmConfig } from '../copy/cluster-facts.ts';
import { type CopyPlan, describeCopy } from '../copy/describe-copy.ts';
import { whyCannotShrink } from '../delivery/shrinking.ts';
import { splitOff } from '../slurm/task.ts';
import { type TakenSnapshot, takeSnapshot } from '../snapshot/take-snapshot.ts';
import { privateDirectory, type TravelState } from '../state/travel-state.ts';
import { type SystemChoice, systemChoices } from '../system/system-choices.ts';
import type { AgentStore, SavedCopy } from './agent-store.ts';
import type { GatewayLink } from './gateway-link.ts';

/** Walking or reading a tree of more files than this takes much memory, so the jobs take turns at it. */
const MANY_FILES = 2_000;
const inTurn = pLimit(1);

interface SharedSnapshot
  extends Pick<TakenSnapshot, 'trees' | 'sites' | 'sent' | 'sentPlaces' | 'programs' | 'compiles'> {
  /** It serves only tasks whose logs go to the same directories. */
  logDirs: string;
  mounts: MountRequest[];
}

/** A copy between its preparation and its upload. */
interface Unsent {
  saved: SavedCopy;
  taskKey: string;
  systemMounts: MountRequest[];
  ownTrees: TreeSource[];
  snapshot: SharedSnapshot;
}

export class CopySender {
  readonly #unsent = new Map<string, Unsent>();
  /** By submission. */
  readonly #snapshots = new LRUCache<string, SharedSnapshot>({ max: 16, ttl: 120_000, ttlAutopurge: true });
  /** A task that no partner can take is prepared again and again, and that must cost no call to Slurm. */
  readonly #tasks = new LRUCache<string, SlurmTask>({ max: 1_000 });

  constructor(
    private readonly state: TravelState,
    private readonly store: AgentStore,
    private readonly gateway: GatewayLink,
  ) {}

  async prepare({ copy, request, mayShareSnapshot }: StepAction & { kind: 'prepare' }): Promise<StepResult> {
    const policy = await this.gateway.policy();
    const rulesVersion = this.gateway.rulesVersion();
    const rules = readRules(policy);
    const submission = this.state.readSubmission(copy.submissionId);
    const taskKey = `${copy.submissionId} ${copy.taskId} ${request}`;
    const known = this.#tasks.get(taskKey);
    const task = known ?? (await splitOff(copy.taskId));
    if (!submission || task?.fields.JobState !== 'PENDING')
      return { kind: 'dropped', reason: { kind: 'started-first' }, mayRetry: false };
    const plan = await describeCopy({ state: this.state, submission, task, rules });
    if ('kind' in plan) return refusal(plan);
    const unshrinkable = known ? undefined : await whyCannotShrink(this.state, task);
    if (unshrinkable) return refusal(unshrinkable);
    this.#tasks.set(taskKey, task);

    const snapshot = await this.#snapshotFor(copy, plan, submission.scriptKey, rules, mayShareSnapshot);
    if ('kind' in snapshot) return refusal(snapshot);
    const { sites, programs, sentPlaces } = snapshot;
    const mounts = [...(await mapTrees(plan.trees, describeTree)), ...snapshot.mounts];

    const base = { ...plan.request, forward: true, sites, programs, mounts };
    const chosen = await this.#chooseSystem(policy, task, snapshot.compiles, base);
    if ('kind' in chosen) return refusal(chosen);

    const { choice, estimate } = chosen;
    const saved: SavedCopy = {
      request: { ...base, ...choice },
      task,
      scriptKey: submission.scriptKey,
      workDir: plan.workDir,
      rulesVersion,
      facts: {
        script: plan.script,
        standIns: plan.standIns,
        logs: plan.logs,
        appendsLogs: await this.#appendsLogs(copy),
        env: plan.env,
        umask: plan.request.umask ?? 0o022,

        isOnHomeCpu: choice.cpuModel !== undefined,
      },
    };
    this.#unsent.set(copy.key, {
      saved,
      taskKey,
      systemMounts: choice.mounts,
      ownTrees: plan.trees,
      snapshot,
    });
    const throttle = Number(task.fields.ArrayTaskThrottle) || undefined;
    const hasDeadline = task.fields.Deadline !== 'N/A';
    return { kind: 'prepared', prepared: { sent: sentPlaces, ...costOf(estimate), throttle, hasDeadline } };
  }

  /** The files go only as far as the user's own gateway. */
  async upload(copy: CopyRef): Promise<StepResult> {
    const unsent = this.#unsent.get(copy.key);
    if (!unsent) throw new Error('the copy was not prepared');
    const { saved, taskKey, systemMounts, ownTrees, snapshot } = unsent;
    const send = (tree: TreeSource): Promise<MountRequest> => sendTree(this.gateway.client, tree);
    if (snapshot.trees.length > 0)
      [snapshot.mounts, snapshot.trees] = [await mapTrees(snapshot.trees, send, snapshot.sent), []];
    const mounts = [...systemMounts, ...(await mapTrees(ownTrees, send)), ...snapshot.mounts];
    this.store.saveCopy(copy, { ...saved, request: { ...saved.request, mounts } });
    this.forget(copy);
    this.#tasks.delete(taskKey);
    return { kind: 'uploaded' };
  }

  async submit(copy: CopyRef): Promise<StepResult> {
    const { request, rulesVersion } = this.store.readCopy(copy);
    if (rulesVersion !== this.gateway.rulesVersion())
      return { kind: 'dropped', reason: { kind: 'rules-changed' }, mayRetry: true };
    const { id } = await this.gateway.client.submit(request, { idempotencyKey: copy.key });
    return { kind: 'submitted', job: id };
  }

  forget({ key }: CopyRef): void {
    this.#unsent.delete(key);
  }

  async #appendsLogs({ submissionId }: CopyRef): Promise<boolean> {
    const mode = this.state.readInputs(submissionId).options['open-mode'];
    return mode ? /^a/i.test(mode) : (await slurmConfig()).JobFileAppend === '1';
  }

  async #snapshotFor(
    copy: CopyRef,
    plan: CopyPlan,
    scriptKey: string,
    rules: TravelRules,
    mayShare: boolean,
  ): Promise<SharedSnapshot | HomeReason> {
    const sharedDir = this.store.sharedSnapshotDir(copy.submissionId);
    const logDirs = JSON.stringify([dirname(plan.logs.stdout), dirname(plan.logs.stderr)]);
    let shared = this.#snapshots.get(copy.submissionId);
    if (!mayShare || shared?.logDirs !== logDirs) {
      this.#snapshots.delete(copy.submissionId);
      const taken = await inTurn(() => takeSnapshot({ ...plan, scriptKey, rules }));
      if ('kind' in taken) return taken;
      const { trees, sites, sent, sentPlaces, programs, compiles } = taken;
      shared = {
        trees,
        sites,
        sent,
        sentPlaces,
        programs,
        compiles,
        logDirs,
        mounts: await mapTrees(trees, describeTree, sent),
      };
      privateDirectory(dirname(sharedDir));
      await taken.save(sharedDir);
      this.#snapshots.set(copy.submissionId, shared);
    }
    // Each copy has links of its own, so the snapshot lasts until the last of them is discarded.
    const ownDir = this.store.snapshotDir(copy);
    rmSync(ownDir, { recursive: true, force: true });
    privateDirectory(ownDir);
    for (const name of readdirSync(sharedDir)) linkSync(join(sharedDir, name), join(ownDir, name));
    return shared;
  }

  /** Takes the first way of giving the copy home's system that some partner could run just now. */
  async #chooseSystem(
    policy: TravelPolicy,
    task: SlurmTask,
    compiles: boolean,
    base: JobRequest & { mounts: MountRequest[] },
  ): Promise<{ choice: SystemChoice; estimate: EstimateInfo } | HomeReason> {
    const choices = systemChoices(policy, task.fields.Partition ?? '', compiles);
    if (!Array.isArray(choices)) return choices;
    let complaint: string | undefined;
    for (const choice of choices) {
      try {
        const request = { ...base, ...choice, mounts: [...choice.mounts, ...base.mounts] };
        return { choice, estimate: await this.gateway.client.estimate(request) };
      } catch (error) {
        if (!(error instanceof ApiError) || error.status >= 500) throw error;
        complaint ??= error.message;
      }
    }
    return { kind: 'no-partner', subject: complaint };
  }
}

function refusal(reason: HomeReason): StepResult {
  return {
    kind: 'refused',
    reason,
    // submitit makes the directory of a job's log only once sbatch has named the job.
    mayPass: ['no-partner', 'system-unknown', 'cpu-unknown', 'unwritable-log'].includes(reason.kind),
  };
}

async function mapTrees(
  trees: TreeSource[],
  mountOf: (tree: TreeSource) => Promise<MountRequest>,
  sent: TakenSnapshot['sent'] = [],
): Promise<MountRequest[]> {
  const mounts: MountRequest[] = [];
  for (const tree of trees) {
    const isLarge = sent.some(({ path, files }) => path === tree.path && files > MANY_FILES);
    mounts.push(await (isLarge ? inTurn(mountOf, tree) : mountOf(tree)));
  }
  return mounts;
}

function costOf({ sites }: EstimateInfo): { transferMs: number; partnerWaitMs: number } {
  const costs = sites.map(({ transfer, startsNow, earlyMs, runtimeMs }) => {
    const transferMs = transfer?.ms ?? 0;
    return { transferMs, partnerWaitMs: startsNow ? 0 : Math.max(0, earlyMs - runtimeMs - transferMs) };
  });
  return minBy(costs, (cost) => cost.transferMs + cost.partnerWaitMs) ?? { transferMs: 0, partnerWaitMs: 0 };
}
