// Slurm's commands over a directory for each job, with a file for each field. They keep the rules that were seen on a
// real cluster, which test/travelling-jobs/delivery.test.ts checks there.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const REQUEST = { NumCPUs: '4', MinMemoryNode: '4000', TimeLimit: '05:00:00', Requeue: '0' };
const NEW_JOB = { ...REQUEST, Partition: 'main', JobState: 'PENDING', Reason: 'Resources', Restarts: '0' };

const scontrol = (dir) => `[ "$1" != --all ] || shift
action=$1 id=\${2#JobId=}
[ $action != show ] || id=$3
cd '${dir}'/$id 2>/dev/null || { echo 'Invalid job id specified' >&2; exit 1; }
read -r state <JobState
case $action in
  show)
    printf 'JobId=%s JobName=x\\n   UserId=u\\n   Priority=1' $id
    for field in *; do read -r value <$field; printf ' %s=%s' $field "$value"; done ;;
  update)
    shift 2
    case $state:$* in RUNNING:*NumCPUs*) exit 1 ;; PENDING:* | RUNNING:*) ;; *) exit 1 ;; esac
    case $* in *TimeLimit=*:*) [ ! -e ../time-is-denied ] || exit 1 ;; esac
    for setting do echo "\${setting#*=}" >"\${setting%%=*}"; done ;;
  requeue)
    read -r may <Requeue; read -r restarts <Restarts
    [ $state != PENDING ] && [ $may = 1 ] || exit 1
    echo PENDING >JobState; echo $((restarts + 1)) >Restarts ;;
esac`;

export class MockSlurm {
  constructor(dir) {
    this.dir = dir;
    this.bin = join(dir, 'bin');
    mkdirSync(this.bin, { recursive: true });
    this.install('scontrol', scontrol(dir));
    this.install('sbatch', 'echo 999');
    this.install('scancel', 'true');
    this.submit('999');
  }

  install(name, script) {
    writeFileSync(join(this.bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }

  submit(id) {
    mkdirSync(join(this.dir, id));
    this.set(id, NEW_JOB);
  }

  set(id, fields) {
    for (const [name, value] of Object.entries(fields)) writeFileSync(join(this.dir, id, name), `${value}\n`);
  }

  get(id, name) {
    return readFileSync(join(this.dir, id, name), 'utf8').trim();
  }

  request(id) {
    return Object.fromEntries(Object.keys(REQUEST).map((name) => [name, this.get(id, name)]));
  }
}
