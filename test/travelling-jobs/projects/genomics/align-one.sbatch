#!/bin/bash
#SBATCH --job-name=align
#SBATCH --cpus-per-task=2
#SBATCH --mem=1G
#SBATCH --time=04:00:00
#SBATCH --output=logs/%x-%j.out
#SBATCH --error=logs/%x-%j.err

module purge
module load bwa/0.7.17 samtools/1.16

mkdir -p results/one
bwa mem -t $SLURM_CPUS_PER_TASK /scratch/ada/ref/genome.fa reads/liver_1.fq.gz reads/liver_2.fq.gz |
  samtools sort -o results/one/liver.bam -
samtools index results/one/liver.bam
