// What real programs probe or write in passing. docs/implementers/checking-copies.md gives the reason for each entry.

/** The patterns are regular expressions in which a dot is only a dot. */
const anyOf = (...patterns: string[]): string => `(${patterns.join('|').replaceAll('.', '\\.')})`;
const within = (...patterns: string[]): RegExp => new RegExp(`^${anyOf(...patterns)}(/|$)`);

const NAME_SERVICES = [
  '(/var)?/run/(nscd|systemd/userdb|systemd/userdb/[^/]+|samba/winbindd)',
  '/var/lib/sss',
];
const SYSTEM_LOG = ['/dev/log', '/run/systemd/journal'];
const UUID_SERVICE = ['(/var)?/run/uuidd', '/var/lib/libuuid'];

/** Programs do the same whether these exist or not. */
export const HARMLESS_MISS = within(
  ...NAME_SERVICES,
  ...SYSTEM_LOG,
  ...UUID_SERVICE,
  '/etc/(nsswitch.conf|host.conf|resolv.conf|gai.conf|netsvc.conf|userdb)',
  '/selinux',
  '(/var)?/run/utmp',
  '/etc/(selinux|gcrypt|gnutls|system-fips|ld.so.nohwcap)',
);

/**
 * No node has these unless all do. Packages remember where they were built, and an empty variable before a file's name
 * leads to the root, as it does in Lmod.
 */
export const STRAY_PATH = within(
  ...['/home/conda/feedstock_root', '/croot', '/build', '/builddir'],
  ...['/[^/]+.(lua|so)', '/[^/]+/init.lua'],
);

/** Conda tries this file to learn whether its base is writable, which decides only where new environments go. */
export const CONDA_PROBE = '/conda-meta/history';

export const HARMLESS_SOCKET = within(...NAME_SERVICES, ...SYSTEM_LOG, ...UUID_SERVICE);

/** Devices that programs probe for speed or comfort. Whether a node has any other device cannot be known here. */
export const HARMLESS_DEVICE = within('/dev/(tty\\d*|pts|fd|shm|log|cpu|hugepages|mqueue|random|urandom)');

export const GPU_PATH = /^\/(dev\/(nvidia|dri|kfd|dxg)|proc\/driver\/nvidia|sys\/module\/(nvidia|amdgpu))/;

const BYTECODE = new RegExp(`/__pycache__(/[^/]+\\.${anyOf('pyc', 'nbi', 'nbc')}(\\.[\\w.]+)?)?$`);
const IN_CACHE_HOME = within('/(fontconfig|lmod|matplotlib|numba|pip|mesa_shader_cache|snakemake)');
const IN_HOME = within('/.fontconfig', '/.lmod.d/.cache', '/.nv/ComputeCache', '/.triton/cache');
const PARENTS_IN_HOME = ['.lmod.d', '.nv', '.triton', '.config', '.config/matplotlib'];

/** The caches of one user, which are neither checked nor delivered. */
export class Caches {
  readonly #cacheHomes: string[];
  readonly #parents: Set<string>;

  constructor(
    private readonly homeDir: string,
    xdgCacheHomes: string[],
  ) {
    this.#cacheHomes = [`${homeDir}/.cache`, ...xdgCacheHomes];
    this.#parents = new Set([...this.#cacheHomes, ...PARENTS_IN_HOME.map((name) => `${homeDir}/${name}`)]);
  }

  has(path: string): boolean {
    const isIn = (dir: string, pattern: RegExp): boolean =>
      path.startsWith(dir) && pattern.test(path.slice(dir.length));
    return (
      BYTECODE.test(path) ||
      isIn(this.homeDir, IN_HOME) ||
      this.#cacheHomes.some((dir) => isIn(dir, IN_CACHE_HOME))
    );
  }

  /** Programs make such a directory on the way to a cache. What else lies in it is checked as usual. */
  hasParent(path: string): boolean {
    return this.#parents.has(path);
  }
}
