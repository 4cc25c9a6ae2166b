#!/bin/bash
#SBATCH --ntasks=2
#SBATCH --time=02:00:00
#SBATCH --output=logs/steps.out
module load gcc
mkdir -p steps
gcc -O1 -o steps/walk src/main.c src/walk.c -lm
for steps in 300 600; do
  srun --ntasks=1 --exact --output=steps/$steps.out steps/walk $steps &
done
wait
cat steps/*.out
