import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** Tests get a cache directory of their own, and then this variable says where the software is. */
export const TEST_SOFTWARE_DIR =
  process.env.INTERTIE_TEST_SOFTWARE ??
  join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'intertie-test-software');

/** What scripts/install-test-software.sh installs. Nothing may change these files. */
export const TEST_SOFTWARE = {
  /** A conda-forge environment with Python, pip and numpy. */
  numpyEnvironment: join(TEST_SOFTWARE_DIR, 'numpy'),
  apptainer: join(TEST_SOFTWARE_DIR, 'apptainer/bin/apptainer'),
  /** These three were installed for other paths, at which they must be mounted. */
  lmod: join(TEST_SOFTWARE_DIR, 'lmod'),
  miniforge: join(TEST_SOFTWARE_DIR, 'miniforge'),
  analysisEnvironment: join(TEST_SOFTWARE_DIR, 'analysis'),
  /** The root file system of a minimal Debian 12. */
  debianTar: join(TEST_SOFTWARE_DIR, 'debian.tar'),
};

const IMAGE_TOOLS = ['skopeo', 'umoci', 'docker-registry', 'mksquashfs', 'busybox', 'zstd'];

export function testSoftwareProblem(): string | undefined {
  return Object.values(TEST_SOFTWARE).every((path) => existsSync(path))
    ? undefined
    : 'they are not installed (run scripts/install-test-software.sh)';
}

export function imageToolsProblem(): string | undefined {
  return IMAGE_TOOLS.some((program) => spawnSync(program, ['--help']).error)
    ? 'their tools are not installed (apt install skopeo umoci docker-registry squashfs-tools busybox-static zstd)'
    : undefined;
}
