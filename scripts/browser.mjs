// Debian's Chromium, for the dashboard's tests, benchmark and screenshot.
import { existsSync } from 'node:fs';

const CHROMIUM = '/usr/bin/chromium';

export function chromiumProblem() {
  return existsSync(CHROMIUM) ? undefined : 'Chromium is not installed (apt install chromium)';
}

export async function launchBrowser() {
  const problem = chromiumProblem();
  if (problem) throw new Error(problem);
  const { chromium } = await import('playwright-core');
  // No name resolves, so not even the browser's own services can leave this machine.
  const args = ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1', '--no-proxy-server'];
  return chromium.launch({ executablePath: CHROMIUM, args });
}
