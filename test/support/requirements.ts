import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { smallDiskProblem } from '@intertie/sim-harness';
import { sandboxProblem } from '../../packages/execution/src/runtime/bubblewrap.ts';
import { chromiumProblem, firefoxProblem } from '../../scripts/support/browser.ts';
import { privateMachineProblem } from '../../scripts/support/private-machine.ts';
import { slurmProblem } from '../../scripts/support/slurm-cluster.ts';
import { imageToolsProblem, testSoftwareProblem } from '../../scripts/support/test-software.ts';
import { firstReleaseProblem } from './first-release.ts';
import { firewallProblem } from './namespaces.ts';

const NEEDS = {
  sandboxed: ['the sandbox', sandboxProblem],
  slurm: ['Slurm', slurmProblem],
  smallDisk: ['full disks', smallDiskProblem],
  firewall: ['firewalls', firewallProblem],
  chromium: ['the dashboard', chromiumProblem],
  firefox: ['the dashboard in Firefox', firefoxProblem],
  firstRelease: ['upgrades', firstReleaseProblem],
  java: [
    'packaged software',
    () =>
      existsSync('/usr/bin/javac') ? undefined : 'Java is not installed (apt install default-jdk-headless)',
  ],
  aligners: [
    'a real pipeline',
    () =>
      ['bwa', 'samtools', 'make'].some((program) => spawnSync(program, ['--version']).error)
        ? 'its programs are not installed (apt install bwa samtools make)'
        : undefined,
  ],
  imageTools: ['images', imageToolsProblem],
  testSoftware: ['conda environments, Apptainer and Debian images', testSoftwareProblem],
  compiler: [
    'compiled programs',
    () =>
      process.arch === 'x64' && spawnSync('gcc', ['--version']).status === 0
        ? undefined
        : 'gcc for x86-64 is not installed (apt install gcc)',
  ],
  interpreters: [
    'venvs and R libraries',
    () =>
      ['/usr/bin/python3', '/usr/bin/Rscript'].every((path) => existsSync(path))
        ? undefined
        : 'Python or R is not installed (apt install python3-venv r-base-core)',
  ],
  tracing: [
    'traced copies',
    () => (spawnSync('strace', ['-V']).error ? 'strace is not installed (apt install strace)' : undefined),
  ],
  travelSites: [
    'Slurm jobs that travel',
    () =>
      privateMachineProblem() ??
      (['/usr/bin/strace', '/usr/bin/snakemake', '/usr/share/modules/init/bash'].every((path) =>
        existsSync(path),
      )
        ? (testSoftwareProblem() ?? slurmProblem())
        : 'their programs are not installed (apt install strace snakemake environment-modules)'),
  ],
  acls: [
    'access control lists',
    () => (existsSync('/usr/bin/setfacl') ? undefined : 'setfacl is not installed (apt install acl)'),
  ],
  tcsh: [
    'tcsh scripts',
    () => (existsSync('/bin/tcsh') ? undefined : 'tcsh is not installed (apt install tcsh)'),
  ],
  mpi: [
    'MPI',
    () =>
      spawnSync('mpicc.mpich', ['-v']).status === 0
        ? undefined
        : 'MPICH is not installed (apt install libmpich-dev)',
  ],
  promtool: [
    "the metrics' format",
    () =>
      spawnSync('promtool', ['--version']).error
        ? 'promtool is not installed (apt install prometheus)'
        : undefined,
  ],
};

/** Runs once, before all tests. CI sets the variable, so that nothing is skipped there unnoticed. */
export async function setup(project) {
  for (const [name, [subject, findProblem]] of Object.entries(NEEDS)) {
    const problem = await findProblem();
    if (problem && process.env.INTERTIE_TEST_ALL) throw new Error(`every test must run, but ${problem}`);
    if (problem) console.warn(`The tests of ${subject} are skipped, since ${problem}.`);
    project.provide(name, problem === undefined);
  }
}
