// The user's lock, in shell, so that jobs and the agent share one implementation. Its directory holds one token, which
// is named "free" or after its holder. Renaming the token is the only way to take it, so one taker wins.

/** A holder on another machine is taken for dead once its heartbeat has stood still for this long. */
const LAPSE_SECONDS = 20;
const BEAT_SECONDS = 2;
/** A holder that hangs stops beating after ten minutes. */
const MAX_BEATS = 300;

/** Defines `take_lock DIRECTORY SECONDS` and `release_lock`. The token is at `$token` while the lock is held. */
export const LOCK_FUNCTIONS = `clock() { read -r now _ </proc/uptime; now=\${now%.*}; }

take_lock() {
  read -r machine </proc/sys/kernel/random/boot_id
  machine=$machine-$(stat -Lc %i /proc/$$/ns/pid)
  clock
  token=$1/$machine.$now.$$ deadline=$((now + $2)) seen= pause=0.02
  until [ $now -gt $deadline ]; do
    for found in "$1"/*; do
      if [ ! -e "$found" ]; then
        # This rename fails unless the lock's directory is missing or empty.
        mkdir -p "$1.$machine.$$/free" && mv -T "$1.$machine.$$" "$1" || rm -rf "$1.$machine.$$"
        found=$1/free
      fi
      is_available && mv -T "$found" "$token"
    done 2>/dev/null
    if [ -d "$token" ]; then
      beat </dev/null >/dev/null 2>&1 3>&- 4>&- &
      finish_journal
      return 0
    fi
    sleep $pause
    pause=0.1$(($$ % 10))
    clock
  done
  return 1
}

is_available() {
  case \${found##*/} in
    free) return ;;
    "$machine".*) [ -e "/proc/\${found##*.}/root" ] || return 0 ;;
  esac
  beats=
  read -r beats <"$found/beats"
  [ "$found $beats" = "$seen" ] || seen="$found $beats" seen_at=$now
  [ $((now - seen_at)) -ge ${LAPSE_SECONDS} ]
}

beat() {
  beats=0
  while [ $beats -lt ${MAX_BEATS} ] && [ -e /proc/$$/root ] && [ -d "$token" ]; do
    echo $((beats += 1)) >"$token/beats"
    sleep ${BEAT_SECONDS}
  done
}

# The token carries a link to each delivery that has passed its check and is not yet in place.
finish_journal() {
  for entry in "$token"/journal.*; do
    [ -L "$entry" ] || continue
    if [ -d "$entry" ]; then /bin/sh "$entry/deliver.sh" apply </dev/null || continue; fi
    rm -f "$entry"
  done
}

release_lock() { mv -T "$token" "\${token%/*}/free"; }
`;
