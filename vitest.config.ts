import { defineConfig } from 'vitest/config';

export default defineConfig({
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
    // No test trusts an outside authority, and reading them doubles the time that each command takes to start.
    env: { NODE_EXTRA_CA_CERTS: '' },
    globalSetup: ['test/support/temporary-root.ts', 'test/support/requirements.ts'],
    include: ['packages/*/src/**/*.test.ts', 'test/**/*.test.ts'],
  },
});
