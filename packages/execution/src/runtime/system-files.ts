// What packaged software needs outside /usr, on the Debian and Red Hat families. It is a list of what may be seen,
// since a site's secrets can have any name, and many are readable by all: the passwords in Maven's settings.xml, say.
import { execFile } from 'node:child_process';
import { lstatSync, readlinkSync } from 'node:fs';
import { quoted } from '@intertie/common';
import { globMatcher } from '@intertie/protocol';

export const SYSTEM_DIRS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64'];
export const NETWORK_FILES = ['/etc/resolv.conf', '/etc/hosts'];
/** MPI libraries look here for a way to reach other nodes. */
export const INTERFACE_DIRS = ['/sys/class/net', '/sys/devices'];
export const CPU_DIR = '/sys/devices/system/cpu';

/** Those of SYSTEM_DIRS that this machine has. Most are links into /usr, and have a `target`. */
export function systemDirs(): { path: string; target?: string }[] {
  return SYSTEM_DIRS.flatMap((path) => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return [];
    return stats.isSymbolicLink() ? { path, target: readlinkSync(path) } : { path };
  });
}

/** Shell patterns, separated by spaces. */
const SHOWN = {
  system: [
    `/etc/alternatives /etc/ld.so.cache /etc/ld.so.conf /etc/ld.so.conf.d ${CPU_DIR}`,
    '/etc/localtime /etc/timezone /etc/os-release /etc/redhat-release /etc/mime.types /etc/protocols /etc/services',
  ],
  certificates: [
    '/etc/ssl/certs /etc/ssl/cert.pem /etc/ssl/openssl.cnf /etc/crypto-policies /etc/pki/ca-trust /etc/pki/java',
    '/etc/pki/tls/certs /etc/pki/tls/cert.pem /etc/pki/tls/openssl.cnf /etc/pki/tls/openssl.d',
  ],
  java: [
    '/etc/java /etc/java-* /etc/jvm /etc/ant.conf /etc/ant.d /etc/groovy /etc/scala*',
    '/etc/maven/m2.conf /etc/maven/logging /etc/m2.conf',
  ],
  otherLanguages: [
    '/etc/python[23].* /etc/matplotlibrc /etc/R /etc/perl /etc/julia /etc/octave* /etc/mono /etc/tcltk',
    '/etc/php/*/cli /etc/php/*/mods-available /etc/php.ini /etc/php.d /etc/lua /etc/guile*',
  ],
  parallel: ['/etc/openmpi* /etc/mpich* /etc/pmix* /etc/prrte* /etc/ucx /etc/OpenCL /etc/flexiblasrc*'],
  documents: [
    '/etc/texmf /etc/texlive /var/lib/texmf /etc/papersize /etc/paperspecs /etc/groff /etc/xml',
    '/etc/ghostscript /var/lib/ghostscript /etc/libreoffice /var/lib/aspell',
  ],
  graphics: [
    '/etc/fonts /var/cache/fontconfig /etc/ImageMagick* /etc/gnuplot* /etc/glvnd/egl_vendor.d/*.json /etc/vulkan',
  ],
  science: ['/etc/ncbi /etc/emboss /etc/gdal /etc/udunits*'],
};

export const SHOWN_PATTERNS = Object.values(SHOWN).flat().join(' ');
const SHOWN_MATCHERS = SHOWN_PATTERNS.split(' ').map(globMatcher);

/** Whether a task sees the host's file at `path`, if there is one. */
export function isSystemFile(path: string): boolean {
  return SHOWN_MATCHERS.some((matches) => matches(path));
}

/** Where the programs above keep passwords and keys. */
export const HIDDEN_PATTERNS = [
  '/etc/java-*/management/*.password /etc/java-*/management/snmp.acl',
  '/etc/java/*/*/*/management/*.password',
  '/etc/perl/CPAN/Config.pm /etc/ssl/certs/*.key /etc/pki/tls/certs/*.key',
].join(' ');

/**
 * Shell that gives bubblewrap's options for those of the files that exist, since each mount takes time.
 * It runs on the task's own machine, because a cluster's nodes have other packages than its gateway.
 */
export const SYSTEM_FILE_OPTIONS = `$(
  for path in ${SHOWN_PATTERNS}; do [ ! -e "$path" ] || echo --ro-bind-try "$path" "$path"; done
  for path in ${HIDDEN_PATTERNS}; do [ ! -f "$path" ] || [ -L "$path" ] || echo --ro-bind /dev/null "$path"; done
)`;

/** Expanding the patterns here costs the daemon a fork, which pays off only from this many tasks within `forMs`. */
const SHARING = { fromTasks: 5, forMs: 1_000 };

/**
 * Expanding the patterns is an eighth of the cost of a short task, so tasks that start on this machine within
 * one second share one expansion. Each task still mounts the files themselves, as they are when it starts.
 */
export class LocalSystemFiles {
  #period = { untilMs: 0, tasks: 0, options: SYSTEM_FILE_OPTIONS };

  /** Shell for bubblewrap's options, for a task that is about to start. */
  options(): string {
    const nowMs = performance.now();
    if (nowMs >= this.#period.untilMs)
      this.#period = { untilMs: nowMs + SHARING.forMs, tasks: 0, options: SYSTEM_FILE_OPTIONS };
    const period = this.#period;
    if (++period.tasks === SHARING.fromTasks)
      execFile('/bin/sh', ['-c', `echo ${SYSTEM_FILE_OPTIONS}`], (error, words) => {
        if (!error) period.options = quoted(...words.trim().split(' '));
      });
    return period.options;
  }
}
