import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // Generous on purpose: tests wait on conditions, so only a real hang should meet these.
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 60_000, interval: 50 } },
    // One more than a small machine has cores, since many tests mostly wait.
    maxWorkers: 3,
    globalSetup: 'test/support/requirements.ts',
    include: ['packages/*/src/**/*.test.ts', 'test/**/*.test.ts'],
  },
});
