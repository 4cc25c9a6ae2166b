// One delivery's directory in the user's state, and the steps that the core's decisions take on it and in Slurm.
import { execFile } from 'node:child_process';
import { existsSync, readFileSync, readlinkSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { errorCode, flush, replaceFile } from '@intertie/common';
import type {
  DeliveryMark,
  DeliveryProcedure,
  DeliveryRecord,
  DeliverySteps,
  HomeReason,
  ListedJob,
  ShrinkPlan,
} from '@intertie/core';
import { attempt } from 'es-toolkit';
import { runSlurm } from '../slurm/run-slurm.ts';
import { showTask } from '../slurm/task.ts';
import { privateDirectory } from '../state/travel-state.ts';
import { namesIn } from './claims.ts';
import { fileSystemTimeUs } from './file-system-clock.ts';
import { claimsDir, deliveriesDir, type TaskPlace } from './layout.ts';
import { applyUpdates, isAccepted } from './shrinking.ts';

/** The deliveries that were begun for a task, those for its earliest start first. */
export function deliveriesOf(place: TaskPlace): Delivery[] {
  return namesIn(deliveriesDir(place.state, place.submissionId))
    .filter((name) => name.startsWith(`${place.taskId}.`))
    .map((name) => new Delivery(place, name))
    .sort((a, b) => a.restartCount - b.restartCount);
}

type AsyncSteps = {
  [Name in keyof DeliverySteps]: (
    ...args: Parameters<DeliverySteps[Name]>
  ) => Promise<ReturnType<DeliverySteps[Name]>>;
};

export class Delivery implements AsyncSteps {
  readonly dir: string;
  readonly restartCount: number;
  readonly #claim: string;

  /** `name` is TASK.RESTART_COUNT.RANDOM. */
  constructor(
    private readonly place: TaskPlace,
    readonly name: string,
  ) {
    this.dir = join(deliveriesDir(place.state, place.submissionId), name);
    this.restartCount = Number(name.split('.')[1]);
    this.#claim = join(claimsDir(place.state, place.submissionId), `${place.taskId}.${this.restartCount}`);
  }

  async carryOut<Result>(procedure: DeliveryProcedure<Result>): Promise<Result> {
    let next = procedure.next();
    while (!next.done)
      next = procedure.next(await Reflect.apply(this[next.value.name], this, next.value.args));
    return next.value;
  }

  write(files: Record<string, string>): void {
    for (const [name, text] of Object.entries(files)) writeFileSync(join(this.dir, name), text);
  }

  /**
   * Records all that may be staged before any of it is, so that it can be deleted whenever this process dies. The list
   * must appear whole, since a path that is cut short would name a directory of the user's.
   */
  async recordStaging(paths: string[]): Promise<void> {
    await replaceFile(join(this.dir, 'staging'), paths.map((path) => `${path}\0`).join(''), { flush: true });
  }

  /** Deletes what is staged for a delivery that was never claimed. Unlike `withdraw`, it works on a full disk. */
  async discard(): Promise<void> {
    if (this.#hasStaging) await this.#run('discard');
  }

  /** The list is written after the script. */
  get #hasStaging(): boolean {
    return existsSync(join(this.dir, 'staging'));
  }

  async flush(): Promise<void> {
    const files = namesIn(this.dir).map((name) => join(this.dir, name));
    await Promise.all([...files, this.dir, dirname(this.dir)].map(flush));
  }

  async read(): Promise<DeliveryRecord> {
    const names = namesIn(this.dir);
    const [, claimed] = attempt(() => basename(readlinkSync(this.#claim)));
    const isOpen = claimed === this.name && !names.includes('settled');
    return {
      restartCount: this.restartCount,
      isClaimed: claimed === this.name,
      outcome: names.includes('outcome') ? this.#outcome() : undefined,
      marks: new Set(names),
      runs: names.flatMap((name) => (name.startsWith('run.') ? Number(name.slice(4)) : [])),
      ageMs: isOpen ? fileSystemTimeUs(this.dir) / 1000 - statSync(join(this.dir, 'job.sh')).mtimeMs : 0,
    };
  }

  #outcome(): DeliveryRecord['outcome'] {
    const kind = readlinkSync(join(this.dir, 'outcome')) as HomeReason['kind'] | 'committed';
    const [, subject] = attempt(() => readFileSync(join(this.dir, 'subject'), 'utf8'));
    return kind === 'committed' ? kind : { kind, ...(subject && { subject }) };
  }

  async mark(mark: DeliveryMark): Promise<void> {
    this.write({ [mark]: '' });
  }

  async claim(): Promise<boolean> {
    const dir = privateDirectory(dirname(this.#claim));
    try {
      symlinkSync(this.dir, this.#claim);
    } catch (error) {
      if (errorCode(error) !== 'EEXIST') throw error;
    }
    await flush(dir);
    // NFS may report a link as existing when it is our own, made by a request that was sent twice.
    return readlinkSync(this.#claim) === this.dir;
  }

  async withdraw({ kind, subject = '' }: HomeReason): Promise<void> {
    if (this.#hasStaging) await this.#run('withdraw', kind, subject);
  }

  async finish({ printsLogs }: { printsLogs: boolean }): Promise<void> {
    // The record says how far these came.
    await this.#run('deliver').catch(() => undefined);
    if (printsLogs) await this.#run('print').catch(() => undefined);
  }

  update(part: keyof ShrinkPlan): Promise<boolean> {
    const plan: ShrinkPlan = JSON.parse(readFileSync(join(this.dir, 'request.json'), 'utf8'));
    return applyUpdates(this.place.taskId, [plan[part]].flat());
  }

  async requeue({ state, restartCount }: ListedJob): Promise<boolean> {
    const { taskId } = this.place;
    const task = await showTask(taskId);
    if (!task) return false;
    if (task.fields.JobState !== state || task.restartCount !== restartCount) return true;
    this.write({ [`run.${restartCount}`]: '' });
    if (!(await isAccepted(runSlurm('scontrol', ['requeue', taskId])))) return false;
    // Slurm would otherwise put the job off for two minutes.
    await applyUpdates(taskId, [{ StartTime: 'now+3' }]);
    return true;
  }

  async #run(...words: string[]): Promise<void> {
    await promisify(execFile)('/bin/sh', [join(this.dir, 'deliver.sh'), ...words], { cwd: '/' });
  }
}
