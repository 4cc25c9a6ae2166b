// The shell functions that carry out a plan. They run on the task's machine, since only it knows what its /usr holds.
//
// They make a skeleton on disk, with every mount point and link of the plan, and print bubblewrap's options.
// A directory that already has the mount points that it needs is bound as it is. Otherwise its place in the skeleton
// is filled with its other entries, and is bound instead. Overlays would do this, but bubblewrap 0.8 has none.
import { SANDBOX_DIRS } from '@intertie/protocol';

const MAX = {
  /** Each bind takes time at every start, so further directories are shown as symbolic links. */
  treeBinds: 200,
  hostBinds: 16,
  /** A traced task must find the real paths that it has at home. So it gets this many binds, of files too. */
  tracedBinds: 2_000,
  /** A tree's directory with no more than this beneath it, such as an image's /etc, is copied and needs no binds. */
  copied: 2_000,
  /** No quota counts a skeleton's entries. */
  entries: 20_000,
};
/** Links in the skeleton point beneath this, where each original directory is bound at NUMBER/ITS/OWN/PATH. */
const ORIGINALS = `${SANDBOX_DIRS.own}/original`;

/** Patterns for all entries of the directory that a shell variable names. One that matches nothing stays as it is. */
function entriesOf(variable: string): string {
  return ['*', '.[!.]*', '..?*'].map((pattern) => `"\${${variable}%/}"/${pattern}`).join(' ');
}

/**
 * They need these variables: `skeleton`, `final_skeleton` (where it will be moved to), `keeps_real_paths`, and
 * `secrets` (one real path on each line). They list the host's directories that must not change in `directories`, and
 * its paths that must lead to the same place in `real-paths`.
 * A path that may be a link is tested with -L first, so that it is not followed.
 */
export const SKELETON_FUNCTIONS = `tree_binds=0 host_binds=0 entries=0 originals=0
options() { printf '%s\\0' "$@"; }
fail() { printf '%s\\n' "$1" >&2; exit 1; }
exists() { [ -L "$1" ] || [ -e "$1" ]; }

# Binds the host's real path $1 at $2, and covers the secrets within it.
bind_real() {
  options --ro-bind-try "$1" "$2"
  for secret in $secrets; do
    case $secret/ in "\${1%/}"/*) covered=\${2%/}\${secret#"\${1%/}"} ;; *) continue ;; esac
    if [ -d "$secret" ]; then options --tmpfs "$covered" --remount-ro "$covered"
    elif [ -e "$secret" ]; then options --ro-bind /dev/null "$covered"; fi
  done
}
# Sets real to the real path of the directory $1, without starting a process.
resolve() { cd -P -- "$1" 2>/dev/null && real=$PWD && cd "$OLDPWD"; }
bind_host() { if resolve "$1"; then bind_real "$real" "$2"; else options --ro-bind-try "$1" "$2"; fi; }
require() {
  real=$(readlink -e -- "$1") || fail "$1 does not exist"
  printf '%s\\n' "$1" "$real" >>real-paths
}
bind_source() { if [ $kind = tree ]; then bind_tree "$@"; else bind_real "$@"; fi; }
bind_tree() { options --ro-bind "$1" "$2"; }
# Binds the host's $1 at $2, whose parent is only in the skeleton. One mkdir later makes all of mount-points.
add_from_host() {
  [ -d "$skeleton\${2%/*}" ] || mkdir -p -- "$skeleton\${2%/*}"
  if [ -d "$1" ]; then printf '%s\\0' "$skeleton$2" >>mount-points; else : >"$skeleton$2"; fi
  bind_host "$1" "$2"
}

# These begin the directory $1. It shows the entries of $2, which lies in $3, a tree or a path of the host's.
begin() { dir=\${1%/} from= is_complete=; }
begin_tree() { dir=\${1%/} from=$2 root=$3 kind=tree is_complete=1; }
# The host's own links are followed only as far as a task could follow them.
begin_host() {
  begin "$1"
  resolve "$3" && root=$real && resolve "$2" || return 0
  case $real/ in "\${root%/}"/*) ;; *) return 0 ;; esac
  for secret in $secrets; do case $real/ in "$secret"/*) return 0 ;; esac; done
  printf '%s\\n' "$real" >>directories
  from=$real kind=host is_complete=1
}

# These add the entry $1, and note whether the directory's source lacks one like it.
need() { [ -n "$is_complete" ] && [ ! -L "$from/$2" ] && [ "$1" "$from/$2" ] || is_complete=; }
add_directory() { mkdir -- "$skeleton$dir/$1"; need -d "$1"; }
add_file() { : >"$skeleton$dir/$1"; need -f "$1"; }
add_like() { if [ -d "$2" ]; then add_directory "$1"; else add_file "$1"; fi; }
add_link() {
  ln -sT -- "$2" "$skeleton$dir/$1"
  [ -n "$is_complete" ] && [ "$(readlink -- "$from/$1")" = "$2" ] || is_complete=
}

# The root is always the skeleton's, since the sandbox adds to it.
finish() {
  if [ -n "$is_complete" ] && [ -n "$dir" ]; then bind_source "$from" "$dir"; return; fi
  options --ro-bind "$final_skeleton$dir" "$dir/"
  [ -z "$from" ] || add_other_entries
}

count() { [ $((entries += $1)) -le ${MAX.entries} ] || fail "nothing can be mounted in $dir/: it has too many entries"; }
may_bind() {
  if [ -n "$keeps_real_paths" ]; then [ $((host_binds += 1)) -le ${MAX.tracedBinds} ]
  elif [ $kind = tree ]; then [ $((tree_binds += 1)) -le ${MAX.treeBinds} ]
  else [ $((host_binds += 1)) -le ${MAX.hostBinds} ]; fi
}

# A tree is copied as hard links. The host's files may be on another disk, and become symbolic links.
# The loop only sorts the entries into four lists, so that it starts no process for each.
add_other_entries() {
  original=${ORIGINALS}/$originals is_small=
  if [ $kind = tree ]; then
    size=$(find "$from" -printf '\\n' | head -n ${MAX.copied + 1} | wc -l)
    [ $size -gt ${MAX.copied} ] || { is_small=1; count $size; }
  fi
  set +f
  for path in ${entriesOf('from')}; do
    set -f
    name=\${path##*/}
    exists "$path" && ! exists "$skeleton$dir/$name" || continue
    [ -n "$is_small" ] || count 1
    if [ $kind = tree ] && { [ -n "$is_small" ] || [ -L "$path" ] || [ -f "$path" ]; }; then printf '%s\\0' "$path" >&7
    elif [ -L "$path" ]; then printf '%s\\0' "$path" >&5
    elif [ -d "$path" ] && may_bind; then
      printf '%s\\0' "$skeleton$dir/$name" >&6
      bind_source "$path" "$dir/$name"
    elif [ -n "$keeps_real_paths" ] && [ -f "$path" ] && may_bind; then
      : >"$skeleton$dir/$name"
      bind_source "$path" "$dir/$name"
    else printf '%s\\0' "$original$dir/$name" >&8
    fi
  done 5>|links 6>|subdirectories 7>|files 8>|others
  xargs -0r cp -P -t "$skeleton$dir/" -- <links
  xargs -0r mkdir -- <subdirectories
  xargs -0r cp -al -t "$skeleton$dir/" -- <files
  [ -s others ] || return 0
  xargs -0r ln -s -t "$skeleton$dir/" -- <others
  originals=$((originals + 1))
  mkdir -p -- "$skeleton$original$dir"
  bind_source "$from" "$original$dir"
  link_around_original
}

# Python, gcc and others look for their files from their own real path, as in ../lib. So beside the original and each
# of its parents are links back to the usual paths, where the task's mounts are.
link_around_original() {
  parent=$dir source=$from
  while [ -n "$parent" ]; do
    inner=\${parent##*/} parent=\${parent%/*}
    if [ "$source" = "$root" ]; then source=; else source=\${source%/*}; fi
    for listed in "$skeleton$parent" \${source:+"$source"}; do
      set +f
      for path in ${entriesOf('listed')}; do
        set -f
        exists "$path" && count 1 && [ "\${path##*/}" != "$inner" ] || continue
        printf '%s\\0' "$parent/\${path##*/}"
      done
    done >|others
    LC_ALL=C sort -zu others | xargs -0r ln -s -t "$skeleton$original$parent/" --
  done
}`;
