// Prepares one submission in the user's state, and records it once Slurm has named its job.
import { createHash, randomBytes } from 'node:crypto';
import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { attempt } from 'es-toolkit';
import { claimLines } from '../delivery/claim-lines.ts';
import { privateDirectory, type TravelState } from '../state/travel-state.ts';
import type { BatchScript } from './batch-script.ts';
import type { SubmissionPlan } from './plan.ts';
import type { SbatchRun } from './real-sbatch.ts';
import { directiveLines, type GivenOption } from './sbatch-options.ts';
import { wrapperOf } from './wrapper.ts';

export class SubmissionRecord {
  readonly #id = randomBytes(12).toString('hex');
  #isSaved = false;

  constructor(
    private readonly state: TravelState,
    private readonly plan: SubmissionPlan,
  ) {}

  /** Saves what a copy needs, and gives the call that submits the wrapper. Undefined for a job that is kept home. */
  wrap(options: GivenOption[]): Pick<SbatchRun, 'words' | 'input'> | undefined {
    if (this.plan.keptHome) return undefined;
    const { script, inputs } = this.plan;
    this.state.saveInputs(this.#id, inputs);
    const wrapper = wrapperOf({
      directives:
        script.source === 'wrap'
          ? ['#SBATCH --job-name=wrap']
          : directiveLines(script.bytes.toString('latin1')),
      claimLines: claimLines(this.state, this.#id),
      script: script.bytes,
    });
    const words = options.flatMap(({ name, words }) => (name === 'wrap' ? [] : words));
    if (script.source !== 'file') return { words, input: wrapper };
    // The file's name is the job's default name.
    const path = join(privateDirectory(this.#wrapperDir()), basename(script.path));
    writeFileSync(path, wrapper, { mode: 0o600 });
    return { words: [...words, path, ...inputs.arguments] };
  }

  save(slurmId: string): void {
    const { name, keptHome } = this.plan;
    const script = this.plan.keptHome ? undefined : this.plan.script;
    const scriptKey = createHash('sha256')
      .update(script?.bytes ?? name)
      .digest('hex');
    attempt(() => this.#pointAtScript(script));
    this.state.saveSubmission({ id: this.#id, slurmId, name, submittedAt: Date.now(), scriptKey, keptHome });
    this.#isSaved = true;
  }

  removeUnlessSaved(): void {
    if (!this.#isSaved) attempt(() => this.state.removeSubmission(this.#id));
  }

  /** Slurm shows the wrapper's path as the job's command. From here on that path leads to the user's own script. */
  #pointAtScript(script: BatchScript | undefined): void {
    if (script?.source !== 'file') return;
    rmSync(this.#wrapperDir(), { recursive: true });
    symlinkSync(dirname(script.path), this.#wrapperDir());
  }

  #wrapperDir(): string {
    return join(this.state.submissionDir(this.#id), 'command');
  }
}
