#!/bin/bash
#SBATCH --job-name=titles
#SBATCH --time=02:00:00
module load python
source .venv/bin/activate
python - <<'END'
import sqlite3, sys
from slugs import slug
with sqlite3.connect("titles.db") as db:
    db.execute("create table titles (slug)")
    db.executemany("insert into titles values (?)", [(slug(title),) for title in ["First Run", "Second Run"]])
    print(sys.prefix, db.execute("select * from titles").fetchall())
END
