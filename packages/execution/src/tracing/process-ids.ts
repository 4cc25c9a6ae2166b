// Every sandbox numbers its processes from 1, so all copies would have the same `$$`, which scripts use for file names
// and seeds. The kernel lets only a privileged process choose the next id. So bubblewrap runs in one more user
// namespace, in which a helper is privileged, and waits while that helper picks a number at random.

/** These words go before the path of `PROCESS_IDS_SCRIPT`. The script's arguments are bubblewrap and its options. */
export const OUTER_NAMESPACE = ['unshare', '--user', '--map-root-user', '/bin/sh'];

const SET_NEXT_ID =
  'most=$(cat /proc/sys/kernel/pid_max) && echo $(($1 % most)) >/proc/sys/kernel/ns_last_pid';

/** It makes two pipes in the working directory. If the helper fails, the sandbox is killed before it runs anything. */
export const PROCESS_IDS_SCRIPT = `mkfifo sandbox-info sandbox-start || exit
{
  pid=$(sed -n 's/.*"child-pid": *\\([0-9]*\\).*/\\1/p')
  [ -z "$pid" ] ||
    nsenter --target "$pid" --pid /bin/sh -c '${SET_NEXT_ID}' sh $(od -An -N3 -tu4 /dev/urandom) ||
    kill -s KILL "$pid"
} <sandbox-info >sandbox-start &
bwrap=$1
shift
exec "$bwrap" --info-fd 9 --block-fd 5 "$@" 9>sandbox-info 5<sandbox-start
`;
