import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { pino } from 'pino';
import { onTestFinished } from 'vitest';

export const silent = pino({ level: 'silent' });
export const runnerPath = fileURLToPath(new URL('../../../../dist/runner.js', import.meta.url));

export function scratchDir() {
  const dir = mkdtempSync(join(tmpdir(), 'intertie-test-'));
  // A mock's last process may still add a file. Unlike `rmSync`, `rm` lists the directory anew at each retry.
  onTestFinished(() => rm(dir, { recursive: true, force: true, maxRetries: 5 }));
  return dir;
}
