import { SLURM_OPTIONS } from './slurm-options.ts';

/** Options of srun alone that may be followed by their value. */
const SRUN_ONLY = [
  '--mpi',
  '--cpu-bind',
  '--cpu_bind',
  '--jobid',
  '--relative',
  '-r',
  '--threads',
  '-T',
  '-W',
];

const WITH_VALUE = SLURM_OPTIONS.filter(({ value }) => value === 'required')
  .flatMap(({ name, letter }) => [`--${name}`, ...(letter ? [`-${letter}`] : [])])
  .concat(SRUN_ONLY);

/** Stands in for srun. In a job with ranks, they are the copies already, so each starts only its own. */
export function srunScript(hasRanks: boolean): string {
  return `#!/bin/sh
refuse() {
  echo "srun: $1" >&2
  exit 2
}
count= per_node=
while [ $# -gt 0 ]; do
  case $1 in
    --) shift; break ;;
    ${WITH_VALUE.join('|')})
      [ $# -gt 1 ] || refuse "$1 has no value."
      option=$1 value=$2; shift ;;
    --*=*) option=\${1%%=*} value=\${1#*=} ;;
    --*) option=$1 value= ;;
    -?*) value=\${1#-?}; option=\${1%"$value"} ;;
    *) break ;;
  esac
  shift
  case $option in
    -n|--ntasks) count=$value ;;
    --ntasks-per-node|--tasks-per-node) per_node=$value ;;
    -c|--cpus-per-task) export SLURM_CPUS_PER_TASK="$value" ;;
    -D|--chdir) cd "$value" || exit ;;
    --export) case $value in *=*) refuse "--export cannot set variables here. Export them in the script." ;; esac ;;
    -o|--output|-e|--error|-i|--input) refuse "$option is not supported here. Redirect with < and > instead." ;;
    --multi-prog|--container*|--*prolog|--*epilog) refuse "$option is not supported here. Call the programs directly." ;;
  esac
done
[ $# -gt 0 ] || refuse "there is no command to run."
${hasRanks ? 'exec "$@"\n' : START_COPIES}`;
}

const START_COPIES = `count=\${count:-\${per_node:-$SLURM_NTASKS}}
case $count in ''|0*|*[!0-9]*) refuse "$count is not a number of tasks." ;; esac
export SLURM_NTASKS="$count" SLURM_NPROCS="$count" SLURM_PROCID=0 SLURM_LOCALID=0
[ "$count" -gt 1 ] || exec "$@"

if [ -n "$INTERTIE_LAUNCHER" ]; then
  with_rank='rank=\${PMI_RANK:-\${PMIX_RANK:-$OMPI_COMM_WORLD_RANK}}
    export SLURM_PROCID="$rank" SLURM_LOCALID="$rank"; exec "$@"'
  eval "$INTERTIE_LAUNCHER"' "$count" /bin/sh -c "$with_rank" srun "$@"'
  exit
fi

# The first copy reads stdin. As in Slurm, the highest exit code is that of the whole.
exec 6<&0
rank=0 pids= worst=0
while [ $rank -lt "$count" ]; do
  SLURM_PROCID=$rank SLURM_LOCALID=$rank "$@" <&6 6<&- &
  pids="$pids $!" rank=$((rank + 1))
  exec 6</dev/null
done
for pid in $pids; do
  wait "$pid"
  code=$?
  [ $code -le $worst ] || worst=$code
done
exit $worst
`;
