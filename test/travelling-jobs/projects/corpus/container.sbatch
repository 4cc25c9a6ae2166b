#!/bin/bash
#SBATCH -c 2
#SBATCH -o logs/container.out
module load apptainer
apptainer --silent exec --userns /scratch/ada/busybox wc -w texts/*
