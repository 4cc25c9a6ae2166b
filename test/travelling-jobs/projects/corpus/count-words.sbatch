#!/bin/bash
#SBATCH --cpus-per-task=2
#SBATCH --output=logs/count-words.out
mkdir -p counts
find texts -name '*.txt' -print0 | xargs -0 -P $SLURM_CPUS_PER_TASK -I{} \
  sh -c 'tr " " "\n" <"$1" | sort | uniq -c | sort -k1,1nr -k2 >"counts/$(basename "$1")"' sh {}
head -qn1 counts/*
