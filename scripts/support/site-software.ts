// The software of a private machine, laid out as on a university's cluster. A partner's sandbox shows none of it.
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { PrivateMachine } from './private-machine.ts';
import { TEST_SOFTWARE } from './test-software.ts';

export const APPS_DIR = '/opt/apps';
/** Each module's name and version, and the programs that it copies from the system. */
const MODULES = {
  'bwa/0.7.17': ['bwa'],
  'samtools/1.16': ['samtools'],
  'R/4.2': ['R', 'Rscript'],
  'python/3.11': ['python3'],
  'gcc/12': [],
  'apptainer/1': [],
};

/** What the machine must be booted with. */
export const SOFTWARE_MOUNTS = {
  '/opt/intertie/package': fileURLToPath(new URL('../..', import.meta.url)),
  '/opt/intertie/bin/node': process.execPath,
  [`${APPS_DIR}/lmod`]: TEST_SOFTWARE.lmod,
  [`${APPS_DIR}/apptainer/1`]: dirname(dirname(TEST_SOFTWARE.apptainer)),
  '/home/ada/miniforge3': TEST_SOFTWARE.miniforge,
  '/home/ada/miniforge3/envs/analysis': TEST_SOFTWARE.analysisEnvironment,
};

/** Login shells get Environment Modules from the system. A script gets Lmod instead by sourcing /opt/apps/lmod.sh. */
export async function installSoftware(machine: PrivateMachine): Promise<void> {
  const write = (path: string, content: string | Uint8Array, mode?: number): void =>
    machine.write('root', path, content, mode);
  for (const [module, programs] of Object.entries(MODULES)) {
    const prefix = `${APPS_DIR}/${module}`;
    const variable = `${dirname(module).toUpperCase()}_HOME`;
    for (const name of programs) write(`${prefix}/bin/${name}`, readFileSync(`/usr/bin/${name}`), 0o755);
    write(
      `${APPS_DIR}/modulefiles/${module}`,
      `#%Module\nset root ${prefix}\nprepend-path PATH $root/bin\nsetenv ${variable} $root\n`,
    );
    write(
      `${APPS_DIR}/lua-modulefiles/${module}.lua`,
      `local root = "${prefix}"\nprepend_path("PATH", pathJoin(root, "bin"))\nsetenv("${variable}", root)\n`,
    );
  }
  write(
    `${APPS_DIR}/lmod.sh`,
    `unset -f module ml _module_raw\nexport MODULEPATH=${APPS_DIR}/lua-modulefiles\n. ${APPS_DIR}/lmod/lmod/lmod/init/bash\n`,
  );
  write('/etc/profile.d/site.sh', `PATH=/opt/intertie/bin:$PATH\nmodule use ${APPS_DIR}/modulefiles\n`);
  await machine.run('root', 'ln -s ../package/dist/intertie.js /opt/intertie/bin/intertie');
}
