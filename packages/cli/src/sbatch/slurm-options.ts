// Every option of sbatch since Slurm 22.05, and what becomes of it. They are written as
// NAME[/LETTER], then "=" if a value must follow, or "?" if one may be attached.

export type Treatment =
  | { kind: 'supported' }
  | { kind: 'site-only' }
  /** A value that matches `unless` is accepted, because it asks for what happens anyway. */
  | { kind: 'refused'; cure: string; unless?: RegExp };

export interface SlurmOption {
  name: string;
  letter: string | undefined;
  value: 'required' | 'optional' | 'none';
  treatment: Treatment;
}

const SUPPORTED = `array/a= cpus-per-gpu= cpus-per-task/c= dependency/d= error/e= exclusive? export=
  get-user-env? gpus/G= gpus-per-node= gpus-per-task= gres= job-name/J= mem= mem-per-cpu= mem-per-gpu=
  mincpus= no-requeue nodes/N= ntasks/n= ntasks-per-gpu= ntasks-per-node= output/o= parsable requeue?
  tasks-per-node= time/t=`;

/** These options choose among one cluster's nodes, queues and accounts, or tune how it runs and reports a job. */
const SITE_ONLY = `account/A= acctg-freq= batch= cluster= cluster-constraint= clusters/M= comment=
  consolidate-segments constraint/C= contiguous core-spec/S= cores-per-socket= cpu-freq= delay-boot=
  distribution/m= exclude/x= extra= extra-node-info/B= gpu-bind= gpu-freq= gres-flags= hint= ignore-pbs
  kill-on-invalid-dep= licenses/L= mail-type= mail-user= mcs-label= mem-bind= network= nice? no-kill/k?
  nodefile/F= nodelist/w= ntasks-per-core= ntasks-per-socket= oom-kill-step? overcommit/O oversubscribe/s
  partition/p= power= prefer= priority= profile= propagate? qos/q= quiet/Q reboot reservation= resources=
  resv-ports? segment= sockets-per-node= spread-job spread-segments stepmgr switches= thread-spec=
  threads-per-core= time-min= tmp= tres-bind= use-min-nodes verbose/v wait-all-nodes= wckey=`;

const REFUSED: [options: string, cure: string, unless?: RegExp][] = [
  ['bb= bbf=', 'Declare the files with #INTERTIE --in and --out.'],
  ['begin/b=', 'Submit the job when it may start, or use --dependency.', /^now$/i],
  ['chdir/D=', 'Remove it, and submit from that directory.', /^\.\/?$/],
  ['container= container-id= container-type=', 'Ask for the software with #INTERTIE --needs TAG.'],
  ['deadline=', 'Remove it, and limit the job with --time.'],
  ['export-file=', 'Give the variables with --export=NAME=VALUE.'],
  ['gid= uid=', 'Remove it: each site chooses the account that runs a task.'],
  ['gpus-per-socket=', 'Give the whole number with --gpus.'],
  ['help/h usage version/V', 'Remove it: sbatch would submit nothing.'],
  ['hold/H', 'Submit the job when it may start, or use --dependency.'],
  ['input/i=', 'Send the file with #INTERTIE --in, and read it with < in the script.', /^\/dev\/null$/],
  ['open-mode=', 'Remove it, and put %j in the name of the log to keep earlier ones.', /^t/i],
  ['signal=', 'Remove it, and trap TERM: a task gets that before it is killed.'],
  ['test-only', 'Remove it, and use `intertie submit --check`.'],
  ['tres-per-task=', 'Use --cpus-per-task and --gpus-per-task.'],
  ['wait/W', 'Remove it, and use `intertie run`.'],
  ['wrap=', 'Put the command in the script.'],
];

export function optionsOf(list: string, treatment: Treatment): SlurmOption[] {
  return [...list.matchAll(/([a-z][\w-]*)(?:\/(\w))?([=?])?/g)].map(([, name = '', letter, mark]) => ({
    name,
    letter,
    value: mark === '=' ? 'required' : mark === '?' ? 'optional' : 'none',
    treatment,
  }));
}

export const SLURM_OPTIONS: readonly SlurmOption[] = [
  ...optionsOf(SUPPORTED, { kind: 'supported' }),
  ...optionsOf(SITE_ONLY, { kind: 'site-only' }),
  ...REFUSED.flatMap(([list, cure, unless]) => optionsOf(list, { kind: 'refused', cure, unless })),
];

/** The options that a long name can mean. As in getopt_long(3), it may be cut short. */
export function optionsNamed(options: readonly SlurmOption[], given: string): SlurmOption[] {
  const exact = options.find(({ name }) => name === given);
  return exact ? [exact] : options.filter(({ name }) => name.startsWith(given));
}

export function slurmOption(name: string): SlurmOption {
  const option = SLURM_OPTIONS.find((each) => each.name === name);
  if (!option) throw new Error(`sbatch has no option --${name}`);
  return option;
}
