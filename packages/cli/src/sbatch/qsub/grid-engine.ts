import { InvalidArgumentError } from 'commander';
import { arities, type Dialect, type QsubOptions } from './dialect.ts';
import * as qsub from './values.ts';

const SUBMIT_LATER_HINT = 'Submit the job when it may start, or use -hold_jid.';
/** Each site picks one of these names for the memory of a slot. */
const MEMORY_RESOURCES = 'h_vmem h_data h_rss s_vmem mem mem_free m_mem_free mf rmem tmem vf virtual_free';

export const GRID_ENGINE: Dialect = {
  marker: '#$',
  readsWholeScript: true,
  arity: arities(
    'cwd V hard soft terse',
    'A ac ar b binding c ckpt dc e hold_jid j jc js l M m masterl masterq N now o P p q R r S sc shell sync t tc v w wd',
    'pe',
  ),
  refused: {
    '-@': 'Put those options in the script.',
    '-a': SUBMIT_LATER_HINT,
    '-h': SUBMIT_LATER_HINT,
    '-C': 'Start each directive with #$.',
    '-clear': 'Remove it, and the directives above it.',
    '-dl': 'Remove it, and limit the job with -l h_rt.',
    '-hold_jid_ad': 'Use -hold_jid, which waits for the whole array.',
    '-i': 'Send the file with #INTERTIE --in, and read it with < in the script.',
    '-notify': 'Remove it, and trap TERM: a task gets that before it is killed.',
    '-verify': 'Remove it, and use `intertie submit --check`.',
  },
  translate(options: QsubOptions): void {
    options.each('-N', (name) => ({ 'job-name': name }));
    const limit = options.last('-tc');
    options.each('-t', (indices) => ({ array: limit ? `${indices}%${limit}` : indices }));
    options.each('-pe', (request) => ({ 'cpus-per-task': fewestSlots(request) }));
    options.each(options.has('-l h_rt') ? '-l h_rt' : '-l s_rt', (text) => ({ time: qsub.timeLimit(text) }));
    options.each(['-l gpu', '-l gpus', '-l ngpus', '-l gpu_card'], (count) => ({ gpus: gpuCount(count) }));
    options.each('-r', qsub.requeueDirective);
    options.each('-hold_jid', (ids) => ({ dependency: `afterany:${ids.replaceAll(',', ':')}` }));
    // -cwd needs no translation, because every task starts in the directory that holds its inputs.
    options.each('-cwd', () => undefined);
    options.each('-wd', qsub.refuseOtherDirectory);
    translateMemory(options);
    qsub.translateVariables(options);
    qsub.translateLogs(options, {
      joined: /^y/i.test(options.last('-j') ?? '') ? 'o' : undefined,
      placeholders: {
        JOB_ID: '%A',
        JOB_NAME: '%x',
        TASK_ID: options.has('-t') ? '%a' : 'undefined',
        USER: '%u',
        HOSTNAME: '%N',
      },
      suffix: options.has('-t') ? '.%a' : '',
    });
  },
};

/** Returns the lower bound of a -pe request: 4 for "smp 4-8", and 1 for "smp -8". */
function fewestSlots(request: string): string {
  const [, fewest] = / (\d*)(?:-\d*)?$/.exec(request) ?? [];
  if (fewest === undefined) throw new InvalidArgumentError('Give a name and a number of slots, as in smp 4.');
  return fewest || '1';
}

/** At some sites the GPU resource is a boolean. */
function gpuCount(text: string): string {
  return /^(true)?$/i.test(text) ? '1' : /^false$/i.test(text) ? '0' : text;
}

/** A task that exceeds its memory is killed, so the largest of the requested sizes is used. */
function translateMemory(options: QsubOptions): void {
  let maxBytes = 0;
  const resources = MEMORY_RESOURCES.split(' ').map((name) => `-l ${name}`);
  options.each(resources, (size) => {
    maxBytes = Math.max(maxBytes, qsub.bytesOf(size));
    return { 'mem-per-cpu': qsub.mebibytes(maxBytes) };
  });
}
