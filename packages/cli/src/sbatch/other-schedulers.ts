// Detects directives and files of unsupported schedulers, so that none is silently ignored.
import { LineError, type Notify } from './script-error.ts';

const DIRECTIVES: [scheduler: string, pattern: RegExp][] = [
  ['LSF', /^#BSUB(?=\s*-)/],
  ['Moab', /^#MSUB(?=\s+-)/],
  ['Cobalt', /^#COBALT(?=\s+-)/],
  ['OAR', /^#OAR(?=\s+-)/],
  ["Fujitsu's scheduler", /^#PJM(?=\s+-)/],
  ['Flux', /^#\s*flux:(?=\s*-)|^#FLUX(?=\s+-)/i],
  ['HyperQueue', /^#HQ(?=\s+-)/],
  ['NQS', /^#(QSUB|@\$)(?=\s*-)/],
  ['Donau', /^#DSUB(?=\s+-)/],
  ['LoadLeveler', /^#\s*@\s*(queue(?=\s*$)|(job_type|job_name|wall_clock_limit|class)(?=\s*=))/],
];

/** Throws on another scheduler's directives, unless the script also has `supported` ones, such as "#SBATCH". */
export function checkOtherSchedulers(text: string, supported: string | undefined, notify: Notify): void {
  const lines = text.split('\n').map((line) => line.trim());
  if (!text.trimStart().startsWith('#!')) refuseHtcondor(lines);
  // The search ends at a here-document ("<<"), which may hold another script with its own directives.
  const end = lines.findIndex((line) => /^[^#]*<</.test(line));
  for (const [scheduler, pattern] of DIRECTIVES) {
    const index = lines.slice(0, end < 0 ? undefined : end).findIndex((line) => pattern.test(line));
    const marker = pattern.exec(lines[index] ?? '')?.[0];
    if (!marker) continue;
    const cure = 'Say the same in #SBATCH lines, which that scheduler takes for comments.';
    const subject = `${marker} lines are for ${scheduler}`;
    if (!supported) throw new LineError(index + 1, `${subject}, and are not supported. ${cure}`);
    notify(index + 1, `${subject}, and are ignored beside ${supported} lines.`);
  }
}

function refuseHtcondor(lines: string[]): void {
  const lineOf = (pattern: RegExp): number => lines.findIndex((line) => pattern.test(line)) + 1;
  const queue = lineOf(/^queue(\s|$)/i);
  if (queue && lineOf(/^(executable|universe|arguments|shell|container_image)\s*=/i)) {
    throw new LineError(
      queue,
      'This is an HTCondor submit file, which is not supported. Submit its executable, with --in for transfer_input_files, --array for queue and {index} for $(Process).',
    );
  }
  const node = lineOf(/^job\s+\S+\s+\S+\.(sub|submit|condor)(\s|$)/i);
  if (node)
    throw new LineError(
      node,
      'This is an HTCondor DAG, which is not supported. Describe its jobs as the modules of a .toml file.',
    );
}
