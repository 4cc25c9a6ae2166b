import { codecs } from '../../packages/protocol/src/index.ts';

const HUGE = '9'.repeat(400);
/** So long that anything slower than linear would take many minutes. */
const run = (text) => text.repeat(Math.floor(900_000 / text.length));
const script = (text) => `#!/bin/sh\n${text}\n`;
const SWF_ROW = '1 0 5 100 4 12 -1 8 600 -1 1 7 1 3 1 2 -1 -1\n';
const sacct = (cpus, elapsed) => `JobID|Submit|Elapsed|NCPUS\n1|2024-03-31T14:05:00|${elapsed}|${cpus}\n`;
const site = (settings) => `[[site]]\nname = "a"\ncpus = 1\n${settings}\n`;
const deepManifest = () =>
  Buffer.concat(
    Array.from({ length: 4_000 }, (_, at) =>
      codecs.manifest.encode({ entries: [{ path: `${at}${'/a'.repeat(1_000)}`, executable: false }] }),
    ),
  );

export const READ = { kind: 'read' };
const refused = (message = /^/) => ({ kind: 'refused', message });

/** Inputs that once broke a parser: the target, what the input has, the input, and its outcome now. */
export const FINDINGS = [
  [
    'manifest',
    'a message with the wire type of a number',
    Buffer.from('08030a0161', 'hex'),
    refused(/not protobuf/),
  ],
  ['manifest', 'a field that leaves its message', Buffer.from('0a020a0161', 'hex'), refused(/not protobuf/)],
  ['manifest', 'thousands of deep paths', deepManifest(), READ],
  ['duration', 'more days than can be counted', `${HUGE}d`, refused()],
  ['duration', 'more minutes than can be counted', HUGE, refused()],
  ['array', 'an index without end', `1-${HUGE}`, refused(/Give indices/)],
  ['hours', 'a run of spaces', `Mon${run(' ')}x`, refused(/Give days/)],
  ['sinfo', 'counts that are no numbers', `c|p|0/x/0/16|${HUGE}|0|gpu:${HUGE}|gpu:0|idle|1:00|up|`, READ],
  ['sinfo', 'a run of brackets', `c|p|0/1/0/1|1|0|${run('(')}|gpu:0|idle|1:00|up|`, READ],
  ['squeue', 'numbers without end', `7|PENDING|${HUGE}|${HUGE}|${HUGE}|0:00|a|None`, READ],
  ['sbatch-output', 'a run of blank lines', `${run('\n')}x\n12`, READ],
  ['swf', 'a number without end', SWF_ROW.replace('100', HUGE), refused(/line 1: the runtime field/)],
  ['swf', 'a run of carriage returns', `${run('\r')}${SWF_ROW}`, READ],
  ['sacct', 'CPUs without end', sacct(HUGE, '1:00'), refused(/line 2: ncpus is/)],
  ['sacct', 'days without end', sacct(1, `${HUGE}-1:00:00`), refused(/line 2: elapsed is/)],
  ['scenario', 'a trace with too long a name', site(`trace = "${HUGE}"`), refused(/There is no file/)],
  [
    'scenario',
    'a trace with a zero byte in its name',
    site('trace = "a\\u0000"'),
    refused(/There is no file/),
  ],
  [
    'scenario',
    'a thousand million jobs',
    site('count = 1000\nsweep.tasks = 1000000'),
    refused(/jobs in all/),
  ],
  ['config', 'a key of many parts', `name = "a"\n${'a.'.repeat(50_000)}a = 1`, refused(/a is not a setting/)],
  [
    'config',
    'a run of spaces in a rate',
    `name = "a"\nguests.rate = "1/${run(' ')}!"`,
    refused(/guests.rate must/),
  ],
  ['sbatch', 'a run of flags', script(`#SBATCH -${'Q'.repeat(120_000)}`), refused(/line 2: .*options/)],
  ['sbatch', 'a run of dependencies', script(`#SBATCH -d afterok${run(':1')}`), refused(/line 2: .*longer/)],
  ['sbatch', 'a run of letters after #!', `#!/bin/sh -${run('l')}1\n#SBATCH -c 1\n`, READ],
  ['qsub', 'a run of line separators', `a${'\u2028'.repeat(300_000)}b\n`, READ],
  ['sbatch-check', 'a variable that keeps doubling', script(`A=x\n${'A=$A$A\n'.repeat(40)}cat $A`), READ],
  [
    'sbatch-check',
    'a pattern of many stars',
    script(`#INTERTIE --out ${'*a'.repeat(20)}b\nprog > ${'a'.repeat(60)}`),
    READ,
  ],
  ['variable', 'the name of what every object has', 'constructor', refused(/not set here/)],
  ['sbatch-check', 'a variable called constructor', script('prog $constructor'), READ],
  ['sbatch-check', 'a run of stars', script(`cat x${run('*')}`), READ],
  ['sbatch-check', 'deep substitutions', script(`a ${'$(a '.repeat(5_000)}${')'.repeat(5_000)}`), READ],
  ['sbatch-check', 'a long sum', script(`a $((${'1+'.repeat(50_000)}1))`), READ],
];
