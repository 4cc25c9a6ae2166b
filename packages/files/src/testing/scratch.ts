import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { pino } from 'pino';
import { onTestFinished } from 'vitest';

export const silent = pino({ level: 'silent' });
export const runnerPath = fileURLToPath(new URL('../../../../dist/runner.js', import.meta.url));

export function scratchDir() {
  const dir = mkdtempSync(join(tmpdir(), 'intertie-test-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  return dir;
}
