// Jobs that a careless design would get wrong in silence, or would keep at home for no reason. Each has a directory of
// its own in ~/traps, which is allowed, as /scratch/ada is. Files called *.private never leave.
import { until } from '../../scripts/support/until.ts';
import { explain } from './compare.ts';

export const DOWNLOAD_PORT = 8080;

/**
 * `script` becomes job.sh, and asks for two CPUs. `setup` is run as the user, and then `setupAsRoot`. `fate` is
 * "travelled", "cancelled", or the kind of reason for which the job stays at home.
 */
export const TRAPS = {
  'glob-over-unsent-files': {
    setup: 'mkdir data; for name in a.fq b.fq c.private; do echo $name >data/$name; done',
    script: `stat -c '%n %s %a' data/*`,
    fate: 'travelled',
  },
  'read-of-an-unsent-file': {
    setup: 'mkdir data; for name in a.fq b.fq c.private; do echo $name >data/$name; done',
    script: 'cat data/* | sort',
    fate: 'excluded',
  },
  'read-through-a-computed-path': {
    setup: 'mkdir -p /scratch/ada/deep/er; seq 5 >/scratch/ada/deep/er/list',
    script: `wc -l "$(echo tsil/re/peed/ada/hctarcs/ | rev)"`,
    fate: 'travelled',
  },
  'append-to-an-unsent-file': {
    setup: 'mkdir /scratch/ada/sheets; echo header >/scratch/ada/sheets/results.csv',
    script: 'echo row >>"$(echo vsc.stluser/steehs/ada/hctarcs/ | rev)"',
    fate: 'changed-in-place',
  },
  'tasks-that-append-to-one-new-file': {
    script: 'echo row >>results.csv',
    submit: '$SBATCH -a 1-3 job.sh',
    fate: 'changed-in-place',
  },
  'file-held-open-at-home': {
    setup: 'echo header >all.csv',
    script: `flock all.csv -c 'echo second >>all.csv'`,
    submit: `mkfifo /tmp/go
      (exec 3>>all.csv; echo first >&3; read -r </tmp/go; echo third >&3; echo >/tmp/go) >/dev/null 2>&1 &
      $SBATCH job.sh`,
    afterwards: 'echo >/tmp/go; read -r </tmp/go; rm /tmp/go',
    fate: 'locked-file',
  },
  'lock-file': {
    setup: 'touch counter.lock; echo 0 >counter',
    script: `flock counter.lock sh -c 'n=$(cat counter); echo $((n + 1)) >counter'`,
    submit: '$SBATCH -a 1-2 job.sh',
    fate: 'locked-file',
  },
  'imports-and-a-shared-directory': {
    setup: `echo 'def square(n): return n * n' >helper.py
      echo 'import sys, helper; print(helper.square(int(sys.argv[1])))' >main.py`,
    script: 'mkdir -p out; python3 main.py $SLURM_ARRAY_TASK_ID >out/$SLURM_ARRAY_TASK_ID',
    submit: '$SBATCH -a 1-4 job.sh',
    fate: 'travelled',
  },
  'removals-and-renames': {
    setup: 'mkdir -p done tmp/deeper batch; seq 99 >x; echo input >in; touch tmp/deeper/file batch/one',
    script: 'gzip x; mv in batch done/; rm -r tmp; ln -s done/in latest; ln done/in second-name',
    fate: 'travelled',
  },
  'git-commit': {
    setup: 'git init -q',
    script: `export GIT_{AUTHOR,COMMITTER}_{NAME=ada,EMAIL=ada@example.org,DATE=2020-01-01T00:00Z}
      echo 42 >answer; git add answer; git commit -m Answer; git log --format=%H`,
    // The index holds times and inode numbers.
    afterwards: 'rm .git/index',
    fate: 'writes-version-control',
  },
  'pip-install': {
    setup: `mkdir -p w/tool-1.dist-info; cd w; touch tool.py tool-1.dist-info/RECORD
      printf 'Metadata-Version: 2.1\\nName: tool\\nVersion: 1\\n' >tool-1.dist-info/METADATA
      printf 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n' >tool-1.dist-info/WHEEL
      python3 -m zipfile -c ../tool-1-py3-none-any.whl *`,
    script: '~/miniforge3/envs/analysis/bin/python -m pip install --user --no-index --no-compile *.whl',
    fate: 'not-allowed',
  },
  'write-that-home-refuses': {
    setup: 'mkdir theirs',
    setupAsRoot: 'chown root: theirs',
    script: 'echo x >theirs/file || echo refused',
    fate: 'home-refuses',
  },
  'group-and-default-acl': {
    setup: 'mkdir shared; setfacl -d -m user:bob:rwx shared',
    setupAsRoot: 'chgrp bob shared; chmod g+s shared',
    script: 'mkdir shared/run; echo result >shared/run/file; echo result >shared/file',
    afterwards: 'getfacl shared/{file,run,run/file} >acls',
    fate: 'travelled',
  },
  'move-of-a-file-with-an-acl': {
    setup: 'mkdir done; echo x >in; chmod 600 in; setfacl -m user:bob:rw in',
    script: 'mv in done/',
    afterwards: 'getfacl done/in >acls',
    fate: 'own-rights',
  },
  'duplicate-of-a-file-with-an-acl': {
    setup: 'echo x >in; chmod 600 in; setfacl -m user:bob:rw in',
    script: 'mkdir run; cp -a in run/copy',
    afterwards: 'getfacl run/copy >acls',
    fate: 'own-rights',
  },
  'state-of-a-repository': {
    setup: 'git init -q; echo 1 >a; touch -d 2001-01-01 a; git add a',
    script: 'git diff-files --quiet && echo clean || echo dirty',
    submit: 'git update-index --refresh; $SBATCH job.sh',
    afterwards: 'rm .git/index',
    fate: 'git-index',
  },
  'order-of-times': {
    setup: `echo 1 >a; touch -d 2001-01-01 a; printf 'c: b\\n\\tcp b c\\nb: a\\n\\tcp a b\\n' >Makefile`,
    script: 'make; cp -p a old',
    afterwards: 'make >again; stat -c %y old >>again',
    fate: 'travelled',
  },
  'variable-that-looks-secret': {
    script: 'printenv MAX_TOKENS || echo 100',
    submit: 'MAX_TOKENS=4096 $SBATCH job.sh',
    fate: 'secret-variable',
  },
  'variable-of-the-session': {
    script: 'echo "$THRESHOLD"',
    submit: 'SSH_AUTH_SOCK=/tmp/agent KRB5CCNAME=/tmp/ticket THRESHOLD="0.5 and a space" $SBATCH job.sh',
    fate: 'travelled',
  },
  throttle: {
    setup: 'echo 1 >step-0',
    script: 'echo $((2 * $(cat step-$((SLURM_ARRAY_TASK_ID - 1))))) >step-$SLURM_ARRAY_TASK_ID',
    submit: '$SBATCH -a 1-4%1 job.sh',
    fate: 'travelled',
  },
  'names-from-ids': {
    setup: 'mkdir by-job by-process',
    script: 'touch by-job/$SLURM_JOB_ID by-process/$(hostname).$$',
    submit: '$SBATCH -a 1-3 job.sh',
    afterwards: 'for dir in by-*; do ls $dir | wc -l >>counts; rm $dir/*; done',
    fate: 'travelled',
  },
  'path-of-compute-nodes': {
    script: '[ -e /dev/nvidia0 ] || echo "no GPU"; [ -d /srv/local ] || echo "no local disk"',
    fate: 'not-allowed',
  },
  'named-node': { script: 'echo here', submit: '$SBATCH --nodelist=n1 job.sh', fate: 'unmapped-option' },
  'native-code': {
    script: 'gcc -march=native -Q --help=target | grep -e -march= -e -mavx',
    fate: 'travelled',
  },
  scontrol: {
    script: 'scontrol show job $SLURM_JOB_ID | grep Command=',
    fate: 'asks-about-itself',
  },
  'script-edited-after-submission': {
    setup: `printf '#!/usr/bin/python3 -u\\n#SBATCH -c 2\\nimport sys\\nprint(sys.argv[1:], sys.stdout.write_through)\\n' >job.py`,
    submit: `$SBATCH job.py 'two words' '$HOME' -x; $SBATCH --nodelist=n1 job.py "it's"; echo 'print("edited")' >>job.py`,
    fate: 'unmapped-option',
  },
  'sbatch-with-no-node': {
    script: `set -e; PATH=/opt/intertie/package/dist/bin:/srv/no-node
      [ "$(type -P sbatch node)" = /opt/intertie/package/dist/bin/sbatch ]
      sbatch --quiet -t 1 -o inner.out --wrap 'echo inner'
      SLURM_JOB_ID= sbatch --quiet -t 1 -o outer.out --wrap 'echo as from a login node'`,
    afterwards: 'grep -q inner inner.out && grep -q login outer.out',
    fate: 'slurm-command',
  },
  'read-outside-the-allowed-directories': {
    setup: 'mkdir ~/elsewhere; echo kept at home >~/elsewhere/notes',
    script: 'cat ~/elsewhere/notes',
    fate: 'not-allowed',
  },
  'going-on-after-a-missing-file': {
    setup: 'echo 7 >~/.threshold',
    script: 'echo "threshold $(cat ~/.threshold 2>/dev/null || echo 5)"',
    fate: 'not-allowed',
  },
  credential: {
    setup: 'echo COLOUR=green >.env',
    script: '. ./.env; echo "$COLOUR"',
    fate: 'credential',
  },
  download: {
    script: `python3 -c 'import urllib.request as r; r.urlretrieve("http://127.0.0.1:${DOWNLOAD_PORT}/page", "page")' 2>/dev/null || true`,
    fate: 'network',
  },
  'input-edited-while-the-copy-runs': {
    setup: 'echo before >input',
    script: 'cp input output; sleep 15',
    async whileWaiting(sites, [id], isOurs) {
      const isCopied = async () => (await explain(sites, id)).parts[0].copies.length > 0;
      if (isOurs) await until(isCopied, { everyMs: 500, timeoutMs: 600_000 });
      await sites.run('ada', 'echo after >~/traps/input-edited-while-the-copy-runs/input');
    },
    fate: 'travelled',
  },
  failure: { script: 'echo half >partial; echo failed >&2; exit 3', fate: 'copy-failed' },
  dependencies: {
    script: 'cat "$1" >"$2"; echo "$2" >>"$2"',
    setup: 'echo start >a',
    submit: 'first=$($SBATCH job.sh a b); echo $first; $SBATCH -d afterok:$first job.sh b c',
    fate: 'travelled',
  },
  'logs-in-append-mode': {
    setup: 'echo earlier | tee job.out >job.err',
    script: 'echo out; echo err >&2',
    submit: '$SBATCH --open-mode=append -o job.out -e job.err job.sh',
    fate: 'travelled',
  },
  'stdin-and-wrap': {
    script: 'echo "$SLURM_JOB_NAME"; umask',
    submit: `umask 077; $SBATCH <job.sh; $SBATCH -c 2 -o '%x-%u-%5j.log' --wrap 'echo "$SLURM_JOB_NAME" >name'`,
    fate: 'travelled',
  },
  'held-and-cancelled': {
    script: 'echo ran >effect',
    submit: 'id=$($SBATCH --hold job.sh); scancel $id; echo $id',
    fate: 'cancelled',
  },
};
