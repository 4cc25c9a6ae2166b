REF=/scratch/ada/ref/genome.fa
READS=/scratch/ada/reads
BAMS=/scratch/ada/bam
