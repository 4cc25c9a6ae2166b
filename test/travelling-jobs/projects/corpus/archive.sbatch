#!/bin/bash
#SBATCH --time=02:00:00
#SBATCH --open-mode=append
#SBATCH --output=logs/archive.log
umask 027
module load python
python3 -m zipfile -c /scratch/ada/runs/texts.zip texts
python3 -m zipfile -e /scratch/ada/runs/texts.zip /scratch/ada/runs/unpacked
diff -r texts /scratch/ada/runs/unpacked/texts && rm /scratch/ada/runs/texts.zip
sha256sum texts/* >texts.sha256
echo "verified $(wc -l <texts.sha256) files"
