// What the fingerprint of a machine's system covers. The patterns suit both JavaScript and `grep -E`.

const STANDARD_DIRS = 'bin sbin lib lib32 lib64 libx32 libexec include share games etc man'.split(' ');

/** Other directories, such as /usr/local/cuda, can be huge. They are trees of software, which a site can export. */
export const FINGERPRINTED_DIRS = [
  ...['/bin', '/sbin', '/lib', '/lib32', '/lib64'],
  ...['/usr', '/usr/local'].flatMap((prefix) => STANDARD_DIRS.map((name) => `${prefix}/${name}`)),
];

/** What differs between machines that run the same system. `paths` are relative to /, /usr or /usr/local. */
const LEFT_OUT = {
  kernel: {
    packages:
      'linux-(image|headers|modules|kbuild|tools|cloud-tools|compiler|generic|virtual).*|kernel(-(core|modules|devel|tools).*)?|kmod-.*|.*firmware.*|.*microcode.*|grub.*|shim(-.*)?',
    paths:
      'lib(64)?/(modules|firmware|grub|shim|linux-[^/]*)|share/grub|s?bin/(grub[^/]*|cpupower|turbostat)',
  },
  scheduler: {
    packages: '(lib)?slurm.*|munge',
    paths:
      'bin/(s(acct|acctmgr|alloc|attach|batch|bcast|cancel|control|diag|info|prio|queue|report|run|share|stat)|(un|re)?munge)|sbin/(slurm[^/]*|munged)|(lib(64)?(/[^/]*-linux-gnu)?|include)/(lib)?slurm[^/]*',
  },
  intertie: {
    packages: 'intertie|bubblewrap|strace|nodejs|npm|libnode.*',
    paths:
      'bin/(intertie|bwrap|strace[^/]*|node|nodejs|js|npm|npx|corepack)|lib/(node_modules|intertie)|(include|share)/node(js)?',
  },
};

/** Like the kernel, a GPU's driver is the node's own, and a copy may use it. An RPM key is no software. */
const DRIVER = {
  packages: '(lib)?nvidia.*|libcuda1|cuda-drivers.*|gpg-pubkey',
  paths: '.*/lib(cuda|nvidia-[^/]*|nvcuvid)[.]so[^/]*|.*/bin/nvidia-[^/]*',
};

const leftOut = Object.values(LEFT_OUT);
const LEFT_OUT_PATHS = `(/usr(/local)?)?/(${leftOut.map(({ paths }) => paths).join('|')})(/.*)?`;

/** Indexes that are made from covered files, and whose bytes differ each time that they are made. */
const GENERATED = [
  '.*/(__pycache__|[.]uuid|ls-R|icon-theme[.]cache|hwdb[.]bin|[^/]*[.]jsa)',
  '/usr/share/(info/dir|mime)|/usr/lib/(sysimage|[.]build-id)|/usr/lib/x86_64-linux-gnu/gio/modules/giomodule[.]cache',
  '/etc/ld[.]so[.]cache|/etc/.*/cacerts|/var/cache/fontconfig|/var/lib/texmf/(web2c|.*[.]log)',
];

/** What the fingerprint is not computed from. Each pattern must match the whole of a name or a path. */
export const NOT_FINGERPRINTED = {
  packages: [...leftOut, DRIVER].map(({ packages }) => packages).join('|'),
  paths: [LEFT_OUT_PATHS, DRIVER.paths, ...GENERATED].join('|'),
};

const IS_LEFT_OUT = new RegExp(`^(${LEFT_OUT_PATHS})$`, 's');

/** Whether this real path in the system's directories is the same on all machines of one fingerprint. */
export function isCoveredByFingerprint(path: string): boolean {
  if (['/usr', '/usr/local'].includes(path)) return true;
  return FINGERPRINTED_DIRS.some((dir) => `${path}/`.startsWith(`${dir}/`)) && !IS_LEFT_OUT.test(path);
}
