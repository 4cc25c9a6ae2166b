#!/usr/bin/env Rscript
#SBATCH --cpus-per-task=2
#SBATCH --output=logs/parallel.out
cores <- as.integer(Sys.getenv("SLURM_CPUS_PER_TASK"))
means <- parallel::mclapply(1:4, function(seed) { set.seed(seed); mean(rnorm(1e4)) }, mc.cores = cores)
writeLines(format(unlist(means)), "means.txt")
cat("used", cores, "cores\n")
