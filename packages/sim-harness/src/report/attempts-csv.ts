import type { Replay } from '../replay/replay.ts';

const HEADER = 'home,job,attempt,site,submit,start,end,cpus,outcome\n';

export function idCell(id: string): string {
  return id.includes(',') ? `"${id}"` : id;
}

/** Site names and job ids begin with a letter or a digit, so no spreadsheet takes one for a formula. */
export function* attemptsCsv({ attempts, jobs }: Replay): Generator<string> {
  yield HEADER;
  const counts = new Uint32Array(jobs.length);
  for (const { job, site, startMs, endMs, outcome } of attempts) {
    const attempt = (counts[job.number] ?? 0) + 1;
    counts[job.number] = attempt;
    const times = [job.submitMs, startMs, endMs].map((ms) => ms / 1000);
    yield `${[job.home.name, idCell(job.id), attempt, site.name, ...times, job.cpus, outcome].join()}\n`;
  }
}
