#!/bin/bash
#SBATCH --job-name flagstat
#SBATCH --time 120
#SBATCH --mail-type=END,FAIL

. /opt/apps/lmod.sh
module load samtools/1.16
module list

mkdir -p results/qc
while read sample; do
  samtools flagstat /scratch/ada/bam/$sample.bam >results/qc/$sample.flagstat
done <samples.txt
grep -H "mapped (" results/qc/*.flagstat
