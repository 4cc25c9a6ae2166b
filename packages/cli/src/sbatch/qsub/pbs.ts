// PBS Professional and Torque. Their options overlap and do not clash, so one dialect serves both.
import { InvalidArgumentError } from 'commander';
import { arities, type Dialect, type QsubOptions } from './dialect.ts';
import * as qsub from './values.ts';

const SUBMIT_LATER_HINT = 'Submit the job when it may start, or use -W depend.';
const DECLARE_FILES = 'Declare the files with #INTERTIE --in and --out.';

export const PBS: Dialect = {
  marker: '#PBS',
  readsWholeScript: false,
  arity: arities('V z f n X', 'A c d e J j k l M m N o P p q R r S t v W w'),
  refused: {
    '-a': SUBMIT_LATER_HINT,
    '-h': SUBMIT_LATER_HINT,
    '-C': 'Start each directive with #PBS.',
    '-F': 'Give the arguments after the name of the script.',
    '-I': 'Remove it, and use `intertie run`.',
    '-u': 'Remove it: each site chooses the account that runs a task.',
    '-W block': 'Remove it, and use `intertie run`.',
    '-W stagein': DECLARE_FILES,
    '-W stageout': DECLARE_FILES,
  },
  translate(options: QsubOptions): void {
    options.each('-N', (name) => ({ 'job-name': name }));
    const limit = options.last('-W max_run_subjobs');
    options.each(['-J', '-t'], (indices) => ({ array: limit ? `${indices}%${limit}` : indices }));
    options.each('-l walltime', (text) => ({ time: qsub.timeLimit(text) }));
    options.each('-r', qsub.requeueDirective);
    options.each(['-d', '-w'], qsub.refuseOtherDirectory);
    // An id may end in the server's name, and an array's has brackets.
    options.each('-W depend', (list) => ({
      dependency: list.replace(/(?<=\d)(\[\])?(\.[\w.-]+)?|array(?=:)/g, ''),
    }));
    translateResources(options);
    qsub.translateVariables(options);
    const join = options.last('-j');
    qsub.translateLogs(options, {
      joined: join === 'oe' ? 'o' : join === 'eo' ? 'e' : undefined,
      placeholders: {
        PBS_JOBID: '%j',
        PBS_JOBNAME: '%x',
        PBS_ARRAYID: '%a',
        PBS_O_WORKDIR: '.',
        '^array_index^': '%a',
      },
      suffix: (options.last('-J') ?? options.last('-t')) ? '.%a' : '',
    });
  },
};

/** Maps the per-node resources of Torque and PBS Professional to options of sbatch. */
const PER_NODE = new Map([
  ['ppn', 'ntasks-per-node'],
  ['mpiprocs', 'ntasks-per-node'],
  ['ncpus', 'mincpus'],
  ['ompthreads', 'cpus-per-task'],
  ['gpus', 'gpus-per-node'],
  ['ngpus', 'gpus-per-node'],
  ['mem', 'mem'],
]);

function translateResources(options: QsubOptions): void {
  let nodes = 1;
  options.each(['-l nodes', '-l select'], (chunk) => {
    if (chunk.includes('+')) throw new InvalidArgumentError('Ask for one kind of node, with no "+".');
    const parts = chunk.split(':');
    nodes = /^\d{1,9}$/.test(parts[0] ?? '') ? Number(parts[0]) : 1;
    const settings = parts.flatMap((part) => {
      const [key = '', value = ''] = part.split('=');
      const name = PER_NODE.get(key);
      if (!name && part !== String(nodes)) options.ignore(`-l ${key}`);
      return name ? [[name, name === 'mem' ? qsub.mebibytes(qsub.bytesOf(value)) : value]] : [];
    });
    return { nodes, ...Object.fromEntries(settings) };
  });
  options.each('-l ncpus', (count) => ({ 'cpus-per-task': count }));
  options.each('-l procs', (count) => ({ ntasks: count }));
  options.each(['-l ngpus', '-l gpus'], (count) => ({ gpus: count }));
  if (options.directives.some(({ option }) => option.name === 'mem')) return;
  // The first of these that the script has is used. Those that start with "p" are per process.
  const memory = ['mem', 'pmem', 'vmem', 'pvmem'].find((name) => options.has(`-l ${name}`));
  const [setting, shares] = memory?.startsWith('p') ? ['mem-per-cpu', 1] : ['mem', nodes || 1];
  options.each(`-l ${memory}`, (size) => ({ [setting]: qsub.mebibytes(qsub.bytesOf(size) / shares) }));
}
