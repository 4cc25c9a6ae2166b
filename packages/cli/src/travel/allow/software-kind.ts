import { existsSync } from 'node:fs';
import { isCondaEnvironment, isVenv } from '../../environments/environment.ts';
import { namesIn } from '../../environments/local-files.ts';

const PARTS_OF_PREFIX = ['bin', 'lib', 'lib64', 'include', 'share', 'etc', 'man', 'pyvenv.cfg'];
const BESIDE_PARTS = /^(pip\.conf|\.gitignore|\.lock|CACHEDIR\.TAG)$/;

/**
 * The tops of the software that is installed in `dir`: a conda environment, a venv, a Python or an R package. That is
 * `dir` itself, unless it holds other files too, as a project does after `python -m venv .`.
 */
export function softwareAt(dir: string): string[] {
  if (isCondaEnvironment(dir) || isRPackage(dir)) return [dir];
  if (isVenv(dir) || isPythonInstallation(dir)) {
    const others = namesIn(dir).filter((name) => !PARTS_OF_PREFIX.includes(name) && !BESIDE_PARTS.test(name));
    return others.length === 0 ? [dir] : PARTS_OF_PREFIX.map((name) => `${dir}/${name}`);
  }
  return [];
}

function isPythonInstallation(dir: string): boolean {
  return namesIn(`${dir}/lib`).some(
    (name) => /^python\d/.test(name) && existsSync(`${dir}/lib/${name}/os.py`),
  );
}

export function isRPackage(dir: string): boolean {
  return existsSync(`${dir}/Meta/package.rds`);
}
