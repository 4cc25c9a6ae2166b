#!/bin/bash
#SBATCH -c 2
#SBATCH -o logs/then-python.out
module load R
source ~/miniforge3/etc/profile.d/conda.sh
WORK=${TMPDIR:-/tmp}/$SLURM_JOB_ID
mkdir -p $WORK
Rscript -e "set.seed(4); write(rexp(200), '$WORK/draws.txt', ncolumns = 1)"
conda activate analysis
python -c "import numpy; print(numpy.percentile(numpy.loadtxt('$WORK/draws.txt'), [5, 50, 95]))" | tee percentiles.txt
rm -r $WORK
