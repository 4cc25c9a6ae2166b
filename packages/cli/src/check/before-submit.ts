import { UserError } from '@intertie/common';
import type { JobInputs } from '../job/inputs.ts';
import type { JobPlan } from '../job/plan.ts';
import type { BatchScript } from '../sbatch/batch-script.ts';
import { atLine } from '../sbatch/script-error.ts';
import { note } from '../terminal/print.ts';
import { type Finding, linesToAddFor } from './finding.ts';
import { ScriptAnalysis } from './script-analysis.ts';

/** Throws if the script is certain to fail, and warns if it could not be analysed. */
export async function refuseIfCertainToFail(
  batch: BatchScript,
  plan: JobPlan,
  inputs: JobInputs,
): Promise<void> {
  const { given } = batch.script;
  const located = ({ line, text }: Finding): string => atLine(given, line, text);
  const analysis = new ScriptAnalysis(batch, plan, inputs);
  const failures = analysis.certainFailures();
  if (failures.length === 0) {
    note(...analysis.warnings().map(located), ...(batch.warning ? [batch.warning] : []));
    return;
  }

  note(...failures.map(located));
  // This lists everything that --check finds, so that the next try is not refused for the next missing file.
  const linesToAdd = linesToAddFor(await analysis.findings());
  if (linesToAdd.length > 0)
    note('', `Add these lines above the first command of ${given}:`, '', ...linesToAdd, '');
  throw new UserError(
    `${given} is certain to fail, and was not submitted. If a line is right as it stands, end it with "# intertie: ok".`,
  );
}
