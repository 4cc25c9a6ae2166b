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

/**
 * Stands in for srun. In a job with ranks, they are the copies already, so each starts only its own.
 * Its variables have a prefix, since setting one that the user exported would change it for the command.
 */
export function srunScript(hasRanks: boolean): string {
  return `#!/bin/sh
refuse() {
  echo "srun: $1" >&2
  exit 2
}
_intertie_count= _intertie_per_node=
while [ $# -gt 0 ]; do
  case $1 in
    --) shift; break ;;
    ${WITH_VALUE.join('|')})
      [ $# -gt 1 ] || refuse "$1 has no value."
      _intertie_option=$1 _intertie_value=$2; shift ;;
    --*=*) _intertie_option=\${1%%=*} _intertie_value=\${1#*=} ;;
    --*) _intertie_option=$1 _intertie_value= ;;
    -?*) _intertie_value=\${1#-?}; _intertie_option=\${1%"$_intertie_value"} ;;
    *) break ;;
  esac
  shift
  case $_intertie_option in
    -n|--ntasks) _intertie_count=$_intertie_value ;;
    --ntasks-per-node|--tasks-per-node) _intertie_per_node=$_intertie_value ;;
    -c|--cpus-per-task) export SLURM_CPUS_PER_TASK="$_intertie_value" ;;
    -D|--chdir) cd "$_intertie_value" || exit ;;
    --export) case $_intertie_value in *=*) refuse "--export cannot set variables here. Export them in the script." ;; esac ;;
    -o|--output|-e|--error|-i|--input) refuse "$_intertie_option is not supported here. Redirect with < and > instead." ;;
    --multi-prog|--container*|--*prolog|--*epilog) refuse "$_intertie_option is not supported here. Call the programs directly." ;;
  esac
done
[ $# -gt 0 ] || refuse "there is no command to run."
${hasRanks ? 'exec "$@"\n' : START_COPIES}`;
}

const START_COPIES = `_intertie_count=\${_intertie_count:-\${_intertie_per_node:-$SLURM_NTASKS}}
case $_intertie_count in ''|0*|*[!0-9]*) refuse "$_intertie_count is not a number of tasks." ;; esac
export SLURM_NTASKS="$_intertie_count" SLURM_NPROCS="$_intertie_count" SLURM_PROCID=0 SLURM_LOCALID=0
[ "$_intertie_count" -gt 1 ] || exec "$@"

if [ -n "$INTERTIE_LAUNCHER" ]; then
  _intertie_with_rank='_intertie_rank=\${PMI_RANK:-\${PMIX_RANK:-$OMPI_COMM_WORLD_RANK}}
    export SLURM_PROCID="$_intertie_rank" SLURM_LOCALID="$_intertie_rank"; exec "$@"'
  eval "$INTERTIE_LAUNCHER"' "$_intertie_count" /bin/sh -c "$_intertie_with_rank" srun "$@"'
  exit
fi

# The first copy reads stdin. As in Slurm, the highest exit code is that of the whole.
exec 6<&0
_intertie_rank=0 _intertie_pids= _intertie_worst=0
while [ $_intertie_rank -lt "$_intertie_count" ]; do
  SLURM_PROCID=$_intertie_rank SLURM_LOCALID=$_intertie_rank "$@" <&6 6<&- &
  _intertie_pids="$_intertie_pids $!" _intertie_rank=$((_intertie_rank + 1))
  exec 6</dev/null
done
for _intertie_pid in $_intertie_pids; do
  wait "$_intertie_pid"
  _intertie_code=$?
  [ $_intertie_code -le $_intertie_worst ] || _intertie_worst=$_intertie_code
done
exit $_intertie_worst
`;
