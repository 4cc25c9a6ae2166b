// Finds a machine's system and kind of CPU. It is shell, so that it also runs on nodes that have no Node.js.
import { createHash } from 'node:crypto';
import { quoted } from '@intertie/common';
import { FINGERPRINTED_DIRS, NOT_FINGERPRINTED } from '@intertie/core';
import { nameSchema, type SystemIdentity } from '@intertie/protocol';
import { HIDDEN_PATTERNS } from '../runtime/system-files.ts';
import { REPORT_TRACER } from '../tracing/tracer-check.ts';
import { CONFIGURATION_PATTERNS } from './system-paths.ts';

const CONFIGURATION = CONFIGURATION_PATTERNS.join(' ');
const [LOCAL_DIRS, PACKAGED_DIRS] = [true, false].map((isLocal) =>
  FINGERPRINTED_DIRS.filter((dir) => dir.startsWith('/usr/local/') === isLocal).join(' '),
);
const PACKAGE_DATABASES = ['/var/lib/dpkg/status', '/etc/ld.so.cache']
  .concat(['/var/lib/rpm', '/usr/lib/sysimage/rpm'].map((dir) => `${dir}/Packages* ${dir}/rpmdb.sqlite`))
  .join(' ');

/** A file that not everybody may read is no part of the system, and may well be a key of this one machine. */
const SKIPPED = [
  `-regex ${quoted(NOT_FINGERPRINTED.paths)}`,
  "-name '*[[:cntrl:]]*'",
  '! -perm -o=r',
  '-type d ! -perm -o=x',
  ...HIDDEN_PATTERNS.split(' ').map((pattern) => `-path ${quoted(pattern)}`),
].join(' -o ');

/** The extensions of the instruction set. The other flags depend on the kernel and the microcode. */
const CPU_FLAGS =
  's?sse|pni|avx|amx|apx|fma|f16c|bmi|abm|adx|v?aes|v?pclmul|sha_ni|gfni|popcnt|mov|cx16|lahf|xop|tbm|rd(rand|seed|pid)|rtm|hle|xsave|fsgsbase|cl(wb|flushopt|zero|demote)|pku|waitpkg|serialize|3dnow';

/** Shell that writes what is installed to `packages`, and each packaged file's path, package and time to `owned`. */
const QUERY_PACKAGES = String.raw`if [ -s /var/lib/dpkg/status ]; then
    dpkg-query -W -f '${'$'}{db:Status-Status} ${'$'}{Package} ${'$'}{Version} ${'$'}{Architecture}\n' >installed
    sed -E '/^(not-installed|config-files) /d; s/^[^ ]* //' installed >packages
    find /var/lib/dpkg/info -name '*.list' -exec awk '
      FNR == 1 { name = FILENAME; gsub(/.*\/|(:.*|[.]list)$/, "", name) }
      { print $0 "\t" name "\tunrecorded" }' {} + >owned
  else
    rpm -qa --qf '%{NAME} %{EPOCH}:%{VERSION}-%{RELEASE} %{ARCH}\n' >packages
    rpm -qa --qf '[%{FILENAMES}\t%{=NAME}\t%{FILEMTIMES}\n]' >owned
  fi`;

/**
 * To read all of /usr would take minutes. So a packaged file counts by its size and time, which a package sets alike on
 * every machine and an edit changes. Other files count by their bytes, as do those that an RPM's own script rewrites.
 */
const FINGERPRINT = String.raw`present() { for path; do [ ! -e "$path" ] || echo "$path"; done; }
walk() {
  roots=$(present $1) && shift
  [ -z "$roots" ] || find $roots -regextype posix-extended \( ${SKIPPED} \) -prune -o "$@"
}
fingerprint() {
  ${QUERY_PACKAGES}
  grep -vE ${quoted(`^(${NOT_FINGERPRINTED.packages}) `)} packages >facts
  walk '${PACKAGED_DIRS}' ! -type d -printf '%p\t%Ts\t%M %s\n' >found
  # Where /bin is a link, a package may still list its files there.
  sed -E '\,^/(s?bin|lib(32|64)?)/,{p; s,^,/usr,}' owned >names
  sort -S 16M -T . -o names names
  sort -S 16M -T . -o found found
  join -t "$(printf '\t')" --nocheck-order -a 2 -o 0,1.2,1.3,2.2,2.3 names found >joined
  awk -F '\t' '
    $2 ~ /^(${NOT_FINGERPRINTED.packages})$/ { next }
    $5 ~ /^-/ && ($3 == "unrecorded" || $3 == $4) { print $1, $4, $5 >>"facts"; next }
    { print $1 }' joined >loose
  walk '${LOCAL_DIRS} ${CONFIGURATION}' ! -type d -print >>loose
  tr '\n' '\0' <loose | xargs -0 -r sh -c 'find "$@" -maxdepth 0 -type l -printf "%p %l\n" \
    -o -type f \( -perm -o=x -printf "%p runs\n" -o -true \) -exec sha256sum {} +' sh >files
  ldconfig -p | sed -n 's/.* => //p' >>files
  grep -vE ${quoted(`(^| )(${NOT_FINGERPRINTED.paths})$`)} files >>facts
  sort -S 16M -T . -u -o facts facts
  name=$(. /etc/os-release && echo "$ID-$VERSION_ID" | tr -cd A-Za-z0-9.- | cut -c1-30)
  echo "$name-$(sha256sum <facts | cut -c1-24)" >result
}`;

/** Shell that prints a hash, which changes with each installation, with /usr/local and /etc, and with this code. */
const QUICK_STAMP = String.raw`{
  echo ${createHash('sha256').update(FINGERPRINT).digest('hex')}
  stat -L -c '%n %s %y %z' $(present ${PACKAGE_DATABASES})
  walk '${LOCAL_DIRS} ${CONFIGURATION}' -printf '%p %s %T@ %C@\n'
} | sha256sum | cut -c1-32`;

/** This hash also changes with any other file of the system. It takes about a second. */
const FULL_STAMP = String.raw`{
  echo "$quick"
  find $(present ${PACKAGED_DIRS}) -name __pycache__ -prune -o ! -type d -printf '%p %s %C@\n'
} | sha256sum | cut -c1-32`;

/** GCC also tunes for the size of the cache. */
const CPU_MODEL = String.raw`about=$(grep -E '^(vendor_id|cpu family|model|cache size|cpu|Features|CPU (implementer|part))\s*:' /proc/cpuinfo | sort -u)
flags=$(grep -m1 ^flags /proc/cpuinfo | tr ' ' '\n' | grep -E '^(${CPU_FLAGS})' | sort)
maker=$(sed -n '/^vendor_id/{s/.*: //p;q}' /proc/cpuinfo | tr -cd A-Za-z)
[ -n "$maker" ] || maker=$(uname -m)
[ -z "$about" ] || echo "cpu $maker-$(echo "$about $flags" | sha256sum | cut -c1-12)"`;

/** The cache of the machine on which a daemon or a worker runs. All those of one account share it. */
export const LOCAL_CACHE_DIR = `/var/tmp/intertie-systems-${process.getuid?.()}`;

/**
 * Shell that prints what `identityIn` reads. The fingerprint takes seconds, so it is kept in `cacheDir` under the full
 * stamp, which a node takes at most once a minute. Nodes may share that directory. Where any step fails, no fingerprint
 * is printed.
 */
export function identityProbe(cacheDir: string): string {
  return `(
export LC_ALL=C PATH=/usr/bin:/bin:/usr/sbin:/sbin
${CPU_MODEL}
${FINGERPRINT}
quick=$(${QUICK_STAMP})
recent=recent-$(uname -n)-$(date -u +%F-%H%M)-$quick
cache=${quoted(cacheDir)}
mkdir -p -m 700 "$cache"
[ -O "$cache" ] && [ ! -L "$cache" ] && [ -n "$quick" ] && cd "$cache" || exit
if [ ! -s "$recent" ]; then
  # The lock only saves work, so it does not matter if a file system has none.
  exec 9>"lock-$(uname -n)"
  flock -w 60 9
fi
if [ ! -s "$recent" ]; then
  full=$(${FULL_STAMP})
  touch -c "$full"
  find . -mindepth 1 -maxdepth 1 \\( -mtime +1 -o -name 'recent-*' -mmin +10 \\) -exec rm -rf {} +
  work=$(mktemp -d -p .) || exit
  (
    set -e
    cd "$work"
    if [ -s "../$full" ]; then cp "../$full" result; else fingerprint; cp result copy; mv copy "../$full"; fi
    mv result "../$recent"
  )
  rm -rf "$work"
fi
[ ! -s "$recent" ] || echo "system $(cat "$recent")"
) </dev/null 2>/dev/null`;
}

export function identityIn(probed: string): SystemIdentity {
  const labelled = (label: string): string | undefined =>
    nameSchema.safeParse(new RegExp(`^${label} (.*)\\n`, 'm').exec(probed)?.[1]).data;
  return { system: labelled('system'), cpuModel: labelled('cpu') };
}

/** A script that runs its arguments only on a node that has what the task needs, whatever was advertised. */
export function identityCheck(
  { system, cpuModel }: SystemIdentity,
  cacheDir: string,
  reportPath: string,
): string {
  const demand = (label: string, value: string | undefined, problem: string): string =>
    value === undefined
      ? ''
      : `grep -qxF ${quoted(`${label} ${value}`, reportPath)} || { echo ${quoted(problem)} >&2; exit 1; }\n`;
  return [
    `${identityProbe(cacheDir)} >${quoted(reportPath)}\n`,
    `${REPORT_TRACER} >>${quoted(reportPath)}\n`,
    demand('system', system, `the node does not run the system ${system}`),
    demand('cpu', cpuModel, `the node does not have the CPU ${cpuModel}`),
    'exec "$@"\n',
  ].join('');
}
