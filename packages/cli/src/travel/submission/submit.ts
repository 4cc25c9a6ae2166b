// `intertie sbatch`. Whatever fails in here, the real sbatch gets the call as it was made.
import { attempt } from 'es-toolkit';
import { clusterName } from '../state/cluster-name.ts';
import { TravelState } from '../state/travel-state.ts';
import { readBatchScript } from './batch-script.ts';
import { environmentFor, isCallUtf8 } from './caller.ts';
import { planSubmission } from './plan.ts';
import { type Ending, runSbatch, type SbatchRun } from './real-sbatch.ts';
import { SubmissionRecord } from './record.ts';
import { type ReadWords, readWords } from './sbatch-options.ts';

const SUBMITS_NOTHING = ['help', 'usage', 'version', 'test-only'];

type OnRecorded = (state: TravelState) => void;

export async function submit(sbatch: string, words: string[], onRecorded: OnRecorded): Promise<Ending> {
  const call: ReadWords = isCallUtf8()
    ? readWords(words)
    : { options: [], rest: words, unknown: 'text that is not UTF-8' };
  const cluster = call.options.some(({ name }) => SUBMITS_NOTHING.includes(name)) ? undefined : clusterName();
  if (cluster === undefined) return runSbatch(sbatch, { words });

  const script =
    call.unknown || call.rest[0] === ':' ? undefined : await readBatchScript(call).catch(() => undefined);
  const untouched = { words, input: script?.source === 'stdin' ? script.bytes : undefined };
  const [, plan] = attempt(() => planSubmission(call, script, environmentFor(sbatch)));
  // The id of another cluster's job means nothing to this cluster's agent.
  if (!plan || (plan.options.clusters ?? cluster).toLowerCase() !== cluster)
    return runSbatch(sbatch, untouched);

  const state = new TravelState(cluster);
  const record = new SubmissionRecord(state, plan);
  const [, run] = attempt(() => recordedRun(record, call, untouched));
  const onJobId = (id: string): void =>
    void attempt(() => {
      record.save(id);
      if (plan.keptHome?.kind !== 'within-job') onRecorded(state);
    });
  try {
    return await runSbatch(sbatch, run ? { ...run, onJobId } : untouched);
  } finally {
    record.removeUnlessSaved();
  }
}

function recordedRun(record: SubmissionRecord, call: ReadWords, untouched: SbatchRun): SbatchRun {
  // sbatch refuses --quiet together with --verbose, and must see both to say so.
  const has = (wanted: string): boolean => call.options.some(({ name }) => name === wanted);
  const isQuiet = has('quiet') && !has('verbose');
  const options = call.options.filter(({ name }) => !(isQuiet && name === 'quiet'));
  const wrapped = record.wrap(options);
  if (wrapped) return { ...wrapped, isQuiet };
  if (!isQuiet || untouched.words.includes('--')) return untouched;
  return { ...untouched, words: [...options.flatMap(({ words }) => words), ...call.rest], isQuiet };
}
