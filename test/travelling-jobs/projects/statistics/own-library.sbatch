#!/bin/sh
#SBATCH -c 2
export R_LIBS_USER=$HOME/R/library
R --no-save --quiet <<'END'
library(labtools)
growth <- read.csv("/scratch/ada/tables/growth.csv")
tapply(growth$height, growth$group, standard_error)
END
