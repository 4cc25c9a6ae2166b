import { defaultExclude, defineConfig } from 'vitest/config';

/** These need Slurm, a browser, real software, mounts or the first release, or wait out many faults. `npm test` leaves them out. */
const SLOW = [
  'packages/cli/src/travel/delivery/*.test.ts',
  'packages/cli/src/travel/slurm/slurm.test.ts',
  'packages/cli/src/images/*/{flatten,archive,pull,sif}.test.ts',
  'packages/execution/src/batch/slurm/{slurm-backend,guest-disk}.test.ts',
  'packages/execution/src/runtime/mounts/mounts.test.ts',
  'packages/execution/src/tracing/tracing.test.ts',
  'packages/execution/src/system/identity-probe.test.ts',
  'test/{system-image,node-systems}.test.ts',
  'packages/execution/src/attempt/traced-copy.test.ts',
  'test/travelling-jobs/*.test.ts',
  'test/{grids,sbatch-against-slurm,dashboard,dashboard-*}.test.ts',
  'test/{own-software,images,environments,carry,trees,traced-jobs,transfers,compiled-programs,tags,sample-sheets,from-job}.test.ts',
  'test/{guest-limits,firewall,task-directory,upgrade,mixed-versions}.test.ts',
  'test/{chaos,testnet,crash,rollback,pool,reputation,conformance,broken-gateways}.test.ts',
];

export default defineConfig(({ mode }) => ({
  test: {
    // Generous on purpose: tests wait on conditions, so only a real hang should meet these.
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 60_000, interval: 50 } },
    // One more than a small machine has cores, since many tests mostly wait.
    maxWorkers: 3,
    // Loading libp2p and core anew for each file costs a fifth of the run, so a test must undo what it sets up.
    isolate: false,
    unstubEnvs: true,
    setupFiles: ['test/support/restore-variables.ts'],
    // No test trusts an outside authority, and reading them doubles the time that each command takes to start.
    env: { NODE_EXTRA_CA_CERTS: '' },
    globalSetup: ['test/support/temporary-root.ts', 'test/support/requirements.ts'],
    include: mode === 'slow' ? SLOW : ['packages/*/src/**/*.test.ts', 'test/**/*.test.ts'],
    exclude: [...defaultExclude, ...(mode === 'quick' ? SLOW : [])],
  },
}));
