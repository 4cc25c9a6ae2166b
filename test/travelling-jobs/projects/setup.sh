#!/bin/bash
# Makes the data that the scripts beside it work on. Every run gives the same files.
set -e
cd ~/projects
mkdir -p /scratch/ada/{ref,reads,bam,runs,tables} {genomics,statistics,learning,simulation,corpus}/logs corpus/texts
python3 make-data.py
(cd /scratch/ada/ref && bwa index genome.fa 2>/dev/null && samtools faidx genome.fa)
for sample in $(cat genomics/samples.txt); do
  bwa mem /scratch/ada/ref/genome.fa /scratch/ada/reads/${sample}_{1,2}.fq.gz 2>/dev/null |
    samtools sort --no-PG -o /scratch/ada/bam/$sample.bam
  samtools index /scratch/ada/bam/$sample.bam
done
ln -s /scratch/ada/reads genomics/reads
python3 -m venv --without-pip learning/.venv
echo 'def slug(text): return "-".join(text.lower().split())' >"$(echo learning/.venv/lib/python3*/site-packages)/slugs.py"
mkdir -p ~/R/library
R CMD INSTALL --no-docs -l ~/R/library statistics/labtools >/dev/null 2>&1
mkdir -p /scratch/ada/busybox/{bin,etc,dev,proc,sys,tmp,home,var/tmp}
cp /bin/busybox /scratch/ada/busybox/bin
for program in sh wc; do ln -s busybox /scratch/ada/busybox/bin/$program; done
touch /scratch/ada/busybox/etc/{passwd,group,hosts,resolv.conf}
echo '. ~/miniforge3/etc/profile.d/conda.sh' >~/.bashrc
