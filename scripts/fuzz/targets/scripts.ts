// Batch scripts, as `submit` and `submit --check` read them.

import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { UserError } from '@intertie/common';
import { checkJob } from '../../../packages/cli/src/check/check.ts';
import { type Invocation, planJob } from '../../../packages/cli/src/job/plan.ts';
import type { Target } from '../target.ts';
import { assertFinite, filesIn } from './common.ts';

for (const path of ['fit.py', 'ref/motifs.txt', 'ref/g.fa', 'ref/g.fa.bwt', 'data/1.txt', 'data/2.txt']) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, '');
}

const HEADERS = [
  `#!/bin/bash -l
#SBATCH --job-name="a b" -t 1-02:00 -QN 2
#SBATCH --array=[1-9:2]%4 --ntasks-per-node=4 -c2 # a comment
#SBATCH --mem-per-cpu=2G --gres=gpu:a100:2,gpu
#SBATCH -o logs/%x-%A_%4a.out -e '%j.err' --no-requeue
#SBATCH --export=ALL,A="1,2" -d afterok:1:2,afterany:3
#INTERTIE --in data --out 'out/*' --needs bwa --env K=V
module load bwa
srun prog
`,
  '#!/bin/sh\n#SBATCH --gpus=2 --cpus-per-gpu 3 --mem 1G --nodes=1-2\n#INTERTIE --tasks 4 --time 1h\nprog\n',
];

const QSUB_HEADERS = [
  `#!/usr/bin/env -S bash -le
#PBS -N fit -J 1-9:2 -W max_run_subjobs=2,depend=afterok:1.server:2[]
#PBS -l select=2:ncpus=4:mpiprocs=2:mem=1gb,walltime=1:30:00 -lpmem=10mw
#PBS -j oe -o host:ref/ -v A=1,B -r n -q long
#BSUB -n 4
cd $PBS_O_WORKDIR
`,
  '#PBS -l nodes=2:ppn=3:gpus=1,mem=4gb -t 0-3%2 -e "$PBS_JOBID.err" -S /bin/sh\nprog\n',
  `#!/bin/bash -login
#$ -cwd -t 1-10:3 -tc 2 -pe smp 2-4 -S /bin/bash -V
#$ -l h_rt=:30:,h_vmem=2.5G,gpu -hold_jid 1,2 -j y -o $JOB_NAME.$TASK_ID
prog
`,
];

const BODIES = [
  `#!/bin/bash
#INTERTIE --needs gcc-9.4,bwa --in data
module swap gcc/8 GCC/v9; ml bio/bwa/0.7 # intertie: ok
for i in 1 2; do time srun -ln1 --mpi pmix --export=A=1 -- env B=2 ./sim $i < data/1.txt; done
mkdir -p a && cd a || exit 1
make -j 4 -f x.mk all; echo $? | mpirun -np 2 python3 fit.py > b/c
`,
  '#!/bin/tcsh\n#SBATCH -t 5\nmodule load solver/2\nsolver /project/mesh.dat "fit.py" $argv\n',
  `#!/bin/bash
#SBATCH -a 1-2
#INTERTIE --out 'res/*.txt'
module load BWA/0.7.17; conda activate torch
A=data; I=$SLURM_ARRAY_TASK_ID
A="$A/\${B:-x}"
F="data/$I.txt"; python3 fit.py --data="$F" -o out/$I.bam 2> t
for f in ref/*.fa ~/x /data/y; do cat "$f" $(pick $I) | tee res/aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.log; done
if [ -e x ]; then (cd run_$I && mkdir -p a/b && tar czf a.tgz ref/g.fa); fi
case $1 in a) rm res/a*.tmp ;; esac
cat <<E > $TMPDIR/x
$UNSET/x $((1 + 2))
E
`,
  '#!/usr/bin/env python3\n#SBATCH -c 1\nopen("ref/g.fa").read()\nopen(\'out/x.txt\', "w")\n',
];

function script(bytes: Buffer): Invocation {
  writeFileSync('job.sh', bytes);
  return { words: ['job.sh', 'data/1.txt'], isCommand: false, options: {} };
}

const submitTarget = (samples: string[]): Target => ({
  samples,
  maxBytes: 2 ** 18,
  read: async (bytes) => (await planJob(script(bytes))).request,
  refusals: [UserError],
  check: assertFinite,
});

export const scriptTargets: Record<string, Target> = {
  sbatch: submitTarget([...HEADERS, ...filesIn('examples/sbatch', '.sbatch')]),
  qsub: submitTarget(QSUB_HEADERS),
  'sbatch-check': {
    ...submitTarget(BODIES),
    maxBytes: 2 ** 16,
    read: (bytes) => checkJob(undefined, script(bytes)),
  },
};
