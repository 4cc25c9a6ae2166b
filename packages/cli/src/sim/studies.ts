import { open } from 'node:fs/promises';
import {
  attemptsCsv,
  type Comparison,
  compareStudy,
  type FaultReport,
  loadScenario,
  type Policy,
  type PredictionReport,
  predictionStudy,
  predictionsCsv,
  type RunOptions,
  type RunReport,
  readLog,
  reportPage,
  runFaults,
  runStudy,
  type Scenario,
} from '@intertie/sim-harness';

export interface Reporter {
  note(text: string): void;
  progress(label: string, done: number, total: number): void;
}

const LINES_PER_WRITE = 10_000;

/** The file is opened first, so that a wrong path is reported before the simulation instead of after it. */
async function writingTo<Result>(
  path: string | undefined,
  study: () => Result,
  textOf: (result: Result) => Iterable<string>,
): Promise<Result> {
  const file = path === undefined ? undefined : await open(path, 'a');
  try {
    const result = study();
    if (!file) return result;
    if ((await file.stat()).isFile()) await file.truncate();
    const lines: string[] = [];
    for (const line of textOf(result))
      if (lines.push(line) === LINES_PER_WRITE) await file.writeFile(lines.splice(0).join(''));
    await file.writeFile(lines.join(''));
    return result;
  } finally {
    await file?.close();
  }
}

async function load(path: string, { note }: Reporter): Promise<Scenario> {
  const scenario = await loadScenario(path);
  for (const text of scenario.notes) note(text);
  return scenario;
}

type RunArguments = RunOptions & { path: string; attemptsCsv?: string };
type CompareArguments = { path: string; seed: number; policies?: Policy[]; html?: string };
type PredictArguments = { path: string; csv?: string; columns?: string[] };

/** The long part of each `sim` command. Arguments and results are plain data, so that they can cross between threads. */
export const STUDIES = {
  async run({ path, attemptsCsv: csv, ...options }: RunArguments, reporter: Reporter): Promise<RunReport> {
    const scenario = await load(path, reporter);
    const study = (): ReturnType<typeof runStudy> =>
      runStudy(scenario, { ...options, onProgress: reporter.progress });
    return (await writingTo(csv, study, ({ replay }) => attemptsCsv(replay))).report;
  },

  async compare({ path, seed, policies, html }: CompareArguments, reporter: Reporter): Promise<Comparison> {
    const scenario = await load(path, reporter);
    const study = (): Comparison => compareStudy(scenario, { seed, onProgress: reporter.progress }, policies);
    return writingTo(html, study, (comparison) => [reportPage(comparison)]);
  },

  async predict({ path, csv, columns }: PredictArguments): Promise<PredictionReport> {
    const log = await readLog(path, columns);
    const study = (): ReturnType<typeof predictionStudy> => predictionStudy(log);
    return (await writingTo(csv, study, ({ predictions }) => predictionsCsv(predictions))).report;
  },

  async faults({ seed, seeds }: { seed: number; seeds: number }, reporter: Reporter): Promise<FaultReport> {
    return runFaults(seed, seeds, { onProgress: (done) => reporter.progress('seeds', done, seeds) });
  },
};
