// The options of srun. The shim and the checker both read them from here.
import { optionsNamed, optionsOf, SLURM_OPTIONS, type SlurmOption } from '../slurm-options.ts';

const SUPPORTED = `chdir/D= cpus-per-task/c= error/e= exact exclusive? export= gpus-per-task= input/i= job-name/J=
  kill-on-bad-exit/K? label/l nodes/N= ntasks/n= ntasks-per-node= open-mode= output/o= overcommit/O overlap
  relative/r= tasks-per-node= time/t= wait/W=`;

/** These options place or tune a step without changing its result, as do those that srun shares with sbatch. */
const IGNORED = `accel-bind= bcast? bcast-exclude= compress? cpu-bind= cpu_bind= disable-status/X immediate/I? jobid=
  mem_bind= mpi= msg-timeout= no-allocate/Z preserve-env/E quit-on-interrupt send-libs? slurmd-debug= threads/T=
  tres-per-task= gpus-per-socket= deadline= unbuffered/u wait-for-children?`;

const REFUSED: [options: string, cure: string][] = [
  ['multi-prog', 'Start each program with an srun of its own.'],
  ['het-group=', 'Submit each part of a heterogeneous job by itself.'],
  ['prolog= epilog= task-prolog= task-epilog=', 'Call that program in the script.'],
  [
    'container= container-id= container-image= container-mounts= container-name=',
    'Ask for the software with #INTERTIE --needs TAG.',
  ],
  ['pty? x11?', 'Remove it: a task has no terminal and no display.'],
  ['test-only help/h usage version/V', 'Remove it: srun would run nothing.'],
];

const OWN: SlurmOption[] = [
  ...optionsOf(SUPPORTED, { kind: 'supported' }),
  ...optionsOf(IGNORED, { kind: 'site-only' }),
  ...REFUSED.flatMap(([list, cure]) => optionsOf(list, { kind: 'refused', cure })),
];

const SBATCH_ONLY =
  /^(array|batch|export-file|get-user-env|ignore-pbs|kill-on-invalid-dep|(no-)?requeue|parsable|wait-all-nodes|wrap)$/;

export const SRUN_OPTIONS: readonly SlurmOption[] = [
  ...OWN,
  ...SLURM_OPTIONS.filter(({ name }) => !SBATCH_ONLY.test(name) && !OWN.some((own) => own.name === name)).map(
    (option): SlurmOption =>
      option.treatment.kind === 'refused' ? option : { ...option, treatment: { kind: 'site-only' } },
  ),
];

export type SrunCall =
  | { kind: 'runs'; command: string[]; changesDirectory: boolean; hasFiles: boolean }
  | { kind: 'refused'; problem: string }
  | { kind: 'unknown' };

/** Predicts how the shim will read these words. `isKnown` tells whether a word is known before the script runs. */
export function srunCall(args: string[], isKnown: (word: string) => boolean): SrunCall {
  const names = new Set<string>();
  let at = 0;
  for (let word = args[at]; word !== undefined && /^-./s.test(word); word = args[++at]) {
    if (word === '--') {
      at++;
      break;
    }
    const [spelling = '', assigned] = word.split(/=(.*)/s);
    const given = word.startsWith('--') ? [spelling] : [...word.slice(1)].map((letter) => `-${letter}`);
    for (const [position, each] of given.entries()) {
      if (!isKnown(each)) return { kind: 'unknown' };
      const option = optionSpelled(each);
      if (!option) return { kind: 'refused', problem: `srun ${unknownOption(each)}` };
      if (option.treatment.kind === 'refused')
        return { kind: 'refused', problem: `srun ${refusalOf(option)}` };
      names.add(option.name);
      const isAttached = word.startsWith('--') ? assigned !== undefined : position < given.length - 1;
      if (option.value === 'required' && !isAttached) at++;
      if (option.value !== 'none') break;
    }
  }
  return {
    kind: 'runs',
    command: args.slice(at),
    changesDirectory: names.has('chdir'),
    hasFiles: names.has('output') || names.has('error'),
  };
}

function optionSpelled(spelling: string): SlurmOption | undefined {
  if (!spelling.startsWith('--')) return SRUN_OPTIONS.find(({ letter }) => letter === spelling.slice(1));
  const [option, other] = optionsNamed(SRUN_OPTIONS, spelling.slice(2));
  return other ? undefined : option;
}

export function unknownOption(spelling: string): string {
  return `${spelling} is not an option that is known here. Check its spelling, or remove it.`;
}

export function refusalOf({ name, treatment }: SlurmOption): string {
  return treatment.kind === 'refused' ? `--${name} is not supported. ${treatment.cure}` : '';
}
