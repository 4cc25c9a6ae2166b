#!/bin/tcsh
#SBATCH -t 90
setenv LC_ALL C
./bigrams.pl texts/*.txt | gzip -n >bigrams.tsv.gz
echo "finished with status $status"
