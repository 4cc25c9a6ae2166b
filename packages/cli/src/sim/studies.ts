import { open } from 'node:fs/promises';
import {
  attemptsCsv,
  compareStudy,
  loadScenario,
  type Part,
  type Policy,
  predictionStudy,
  predictionsCsv,
  readLog,
  reportPage,
  runFaults,
  runStudy,
} from '@intertie/sim-harness';

export interface Reporter {
  note(text: string): void;
  progress(label: string, done: number, total: number): void;
}

const LINES_PER_WRITE = 10_000;

/** The file is opened first, so that a wrong path is found before the long part and not after it. */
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

async function load(path: string, { note }: Reporter): ReturnType<typeof loadScenario> {
  const scenario = await loadScenario(path);
  for (const text of scenario.notes) note(text);
  return scenario;
}

/** The long part of each `sim` command. What goes in and what comes out can cross between threads. */
export const STUDIES = {
  async run(
    {
      path,
      attemptsCsv: csvPath,
      ...options
    }: {
      path: string;
      policy: Policy;
      seed: number;
      forwardable?: number;
      without?: Part;
      forecasts?: boolean;
      attemptsCsv?: string;
    },
    reporter: Reporter,
  ): Promise<ReturnType<typeof runStudy>['report']> {
    const scenario = await load(path, reporter);
    const study = (): ReturnType<typeof runStudy> =>
      runStudy(scenario, { ...options, onProgress: reporter.progress });
    return (await writingTo(csvPath, study, ({ replay }) => attemptsCsv(replay))).report;
  },

  async compare(
    { path, seed, policies, html }: { path: string; seed: number; policies?: Policy[]; html?: string },
    reporter: Reporter,
  ): Promise<ReturnType<typeof compareStudy>> {
    const scenario = await load(path, reporter);
    const study = (): ReturnType<typeof compareStudy> =>
      compareStudy(scenario, { seed, onProgress: reporter.progress }, policies);
    return writingTo(html, study, (comparison) => [reportPage(comparison)]);
  },

  async predict(
    { path, csv, columns }: { path: string; csv?: string; columns?: string[] },
    _reporter: Reporter,
  ): Promise<ReturnType<typeof predictionStudy>['report']> {
    const log = await readLog(path, columns);
    return (
      await writingTo(
        csv,
        () => predictionStudy(log),
        ({ predictions }) => predictionsCsv(predictions),
      )
    ).report;
  },

  async faults(
    { seed, seeds }: { seed: number; seeds: number },
    { progress }: Reporter,
  ): Promise<ReturnType<typeof runFaults>> {
    return runFaults(seed, seeds, { onProgress: (done) => progress('seeds', done, seeds) });
  },
};
