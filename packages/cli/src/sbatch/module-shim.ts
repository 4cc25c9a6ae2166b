import { quoted } from '@intertie/common';
import { type Environment, replacesModule } from '../environments/environment.ts';
import { OK_COMMENT } from './header.ts';
import { moduleOf, OTHER_VERBS } from './modules.ts';

const LOAD_LINE = /\b(?:module|ml)\s[^#;&|]*/g;

/**
 * A shim for `module` and `ml`. If it cannot confirm the requested version, it kills the whole script. Few scripts
 * check the exit code of `module`, so the rest would otherwise run with whichever version the site has.
 */
export function moduleShim(scriptText: string, tags: readonly string[], environments: Environment[]): string {
  const isReplaced = (word: string): boolean =>
    environments.some((each) => replacesModule(each, moduleOf(word).name));
  const ignored = scriptText
    .split('\n')
    .flatMap((line) =>
      (line.match(LOAD_LINE) ?? [])
        .flatMap((call) => call.replace(/["']/g, '').trim().split(/\s+/).slice(1))
        .filter((word) => OK_COMMENT.test(line) || isReplaced(word)),
    )
    // A variable in the marked line matches any text.
    .map((word) => quoted(word).replace(/\$\{?\w*\}?/g, "'*'"));
  return `#!/bin/sh
set -f
lower() { printf %s "$1" | command -p tr A-Z a-z; }

is_shown() {
  for tag in ${quoted(...tags.map((tag) => tag.toLowerCase()))} $(lower "$INTERTIE_TAG_VERSIONS"); do
    case $tag in "$name"*) ;; *) continue ;; esac
    tag=\${tag#"$name"}; tag=\${tag#[-_./]}
    case \${tag#v}. in "$version"[.-]*) return ;; esac
  done
  # A tag's set-up may have loaded real modules.
  case :$(lower "$LOADEDMODULES"): in *[:/]"$name"[/@-]"$path"[:./-]*) return ;; esac
  found=$(command -p timeout 10 "$name" --version 2>&1 </dev/null | command -p grep -Eo '[0-9]+(\\.[0-9]+)+' | command -p head -n 1)
  case $found. in "$version".*) ;; *) false ;; esac
}

load() {
  ${ignored.length > 0 ? `case $1 in ${ignored.join('|')}) return ;; esac` : ''}
  name= path=$(lower "\${1%/}") version=
  path=\${path%/default}; path=\${path%/latest}
  case $path in */[0-9]*|*/v[0-9]*) ;; *) path=$(printf %s "$path" | command -p sed -E 's,[-@]([0-9]),/\\1,') ;; esac
  while [ -z "$version" ] && [ "$path" != "\${path#*/}" ]; do
    name=\${path%%/*} path=\${path#*/}
    case $path in [0-9]*|v[0-9]*) version=$(printf %s "\${path#v}" | command -p tr -c 'a-z0-9_.+-' -) ;; esac
  done
  if [ -z "$version" ]; then
    ${tags.length > 0 ? 'return' : `echo "Nothing can load \\"$1\\" here: software comes from a site's tag. Add #INTERTIE --needs TAG." >&2; code=1; return`}
  fi
  is_shown && return
  reason=\${found:+this site has $name $found}
  # Scripts often silence this command, so its own stderr will not do.
  echo "The script is stopped, since it loads $1 and \${reason:-no tag shows that version}. Add #INTERTIE --needs $name/$version." >>"$INTERTIE_STDERR"
  kill -s KILL "$INTERTIE_SCRIPT_PID"
  exit 1
}

code=0 verb= last=
for word; do
  case $verb:$word in
    *:-*) ;;
    :load|:add|:try-load|:try-add|:restore) verb=load ;;
    :swap|:switch|:sw) verb=swap ;;
    :*)
      case \${0##*/}:$word in module:*|ml:${OTHER_VERBS.replaceAll('|', '|ml:')}) exit 0 ;; esac
      verb=load; load "$word" ;;
    load:*) load "$word" ;;
    swap:*) last=$word ;;
  esac
done
[ -z "$last" ] || load "$last"
exit $code
`;
}
