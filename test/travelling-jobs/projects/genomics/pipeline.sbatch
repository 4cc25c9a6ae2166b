#!/bin/bash
#SBATCH -c 2 -t 6:00:00
module load samtools
make
