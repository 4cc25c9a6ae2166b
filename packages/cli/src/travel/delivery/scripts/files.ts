// The shell functions that a delivery's plan calls. They start a few processes for a directory, and none for most files.

/** A check that fails leaves the path in `$changed`. */
export const CHECK_FUNCTIONS = `exists() { [ -e "$1" ] || [ -L "$1" ]; }
is_directory() { [ -d "$1" ] && [ ! -L "$1" ]; }
are_absent() { for changed do ! exists "$changed" || return; done; }
are_directories() { for changed do is_directory "$changed" || return; done; }
are_absent_or_directories() { for changed do ! exists "$changed" || is_directory "$changed" || return; done; }
are_real() { for changed do cd -P "$changed" && [ "$PWD" = "$changed" ] || return; done; cd /; }
are_writable() { for changed do [ -w "$changed" ] || return; done; }

# holds DIRECTORY NAME...
holds() {
  changed=$1 count=0
  shift
  is_directory "$changed" || return
  for name do exists "$changed/$name" || return; done
  for entry in "$changed"/* "$changed"/.[!.]* "$changed"/..?*; do ! exists "$entry" || count=$((count + 1)); done
  [ $count = $# ]
}

# is_staged DIRECTORY COUNT, since a purge of old files, or "git clean", may have taken some.
is_staged() { changed=$1; [ "$(find "$1" -printf x | wc -c)" = "$2" ]; }

# An NFS client answers from a cache. Opening a directory renews what it knows to be absent there.
refresh() { printf '%s\\0' "$@" | xargs -0 head -qc0 2>/dev/null || :; }

# are_unchanged HASH, which is that of the file "versions".
are_unchanged() {
  uncached=--cached=never
  stat $uncached / >/dev/null 2>&1 || { uncached=; xargs -0 head -qc0 <"$record/inputs"; }
  xargs -0 stat $uncached --printf '%n\\t%i %s %.9Y %.9Z\\0' <"$record/inputs" >"$record/found"
  [ "$(sha256sum <"$record/found")" != "$1  -" ] || return 0
  changed=$(sort -z "$record/versions" "$record/found" | uniq -zu | tr '\\0' '\\t' | cut -f1 | head -n1)
  return 1
}
`;

/** Each of these can be repeated after a crash, and replaces nothing without keeping it. */
export const CHANGE_FUNCTIONS = `
# move_into DIRECTORY takes the paths on its input.
move_into() { xargs -0 -r mv -nt "$1" --; }

# set_aside TARGET KEPT NAME...
set_aside() {
  from=$1 kept=$2
  shift 2
  for name do ! exists "$from/$name" || exists "$kept/$name" || printf '%s\\0' "$from/$name"; done | move_into "$kept" &&
    for name do ! exists "$from/$name" || exists "$kept/$name" || return; done
}

# stage_link EXISTING STAGED
stage_link() { exists "$2" || ln -PT "$1" "$2"; }

# merge STAGE TARGET KEPT. It looks again after moving, since a job at home may make a name at any moment.
merge() {
  [ -d "$1" ] && { [ -d "$2" ] || mkdir -p "$2"; } || return
  for _ in 1 2 3; do
    new= old=
    each_staged classify "$@"
    [ -n "$new" ] || break
    if [ -n "$old" ]; then
      { [ -d "$3" ] || mkdir -p "$3"; } && each_staged print_old "$@" | move_into "$3"
    fi
    each_staged print_new "$@" | move_into "$2"
  done
  new=
  each_staged classify "$@"
  [ -z "$new" ] || return
  for entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do
    ! is_directory "$entry" || merge "$entry" "$2/\${entry##*/}" "$3/\${entry##*/}" || return
  done
}

# each_staged FUNCTION STAGE TARGET KEPT leaves out the directories that both sides have.
each_staged() {
  for entry in "$2"/* "$2"/.[!.]* "$2"/..?*; do
    there=$3/\${entry##*/} kept=$4/\${entry##*/}
    if exists "$entry" && ! { is_directory "$there" && is_directory "$entry"; }; then $1; fi
  done
}
classify() { new=1; ! exists "$there" || old=1; }
print_new() { exists "$there" || printf '%s\\0' "$entry"; }
print_old() {
  exists "$there" || return 0
  # If the old file is kept already, this one was made after a crash, and is newer than ours.
  if exists "$kept"; then mv -T --backup=numbered "$entry" "$kept"; else printf '%s\\0' "$there"; fi
}

# append STAGED PATH is for a new file that the script appended to. A job at home may have begun it since the check.
append() {
  [ -e "$1" ] || return 0
  if ln -T "$1" "$2" 2>/dev/null || [ "$1" -ef "$2" ]; then rm "$1"; else
    cat "$1" >>"$2" && rm "$1"
  fi
}

# set_mode MODE PATH...
set_mode() {
  mode=$1
  shift
  for path do [ -L "$path" ] || [ ! -O "$path" ] || printf '%s\\0' "$path"; done | xargs -0 -r chmod "$mode"
}

# set_time SECONDS PATH
set_time() { [ ! -O "$2" ] || touch -chmd "@$1" "$2"; }

# tidy HOLDING_DIRECTORY [LINK]. Both stay if any file is kept.
tidy() {
  rm -rf "$1/staged" || return
  if rmdir "$1" 2>/dev/null || [ ! -e "$1" ]; then rm -f "\${2-}"; fi
}
`;
