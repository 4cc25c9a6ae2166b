// Debian's Chromium and Firefox, for the dashboard's tests, benchmark and screenshot.

import { existsSync } from 'node:fs';
import type { Browser } from 'playwright-core';
import type { Browser as FirefoxBrowser } from 'puppeteer-core';
import { withCleanup } from './cleanup.ts';

const CHROMIUM = '/usr/bin/chromium';
const FIREFOX = '/usr/bin/firefox-esr';

export function chromiumProblem(): string | undefined {
  return existsSync(CHROMIUM) ? undefined : 'Chromium is not installed (apt install chromium)';
}

export async function launchBrowser(): Promise<Browser> {
  const problem = chromiumProblem();
  if (problem) throw new Error(problem);
  const { chromium } = await import('playwright-core');
  // No name resolves, so not even the browser's own services can leave this machine.
  const args = ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1', '--no-proxy-server'];
  // Playwright's own handler of Ctrl-C would exit before our clean-ups have run.
  return chromium.launch({ executablePath: CHROMIUM, args, handleSIGINT: false });
}

export async function withBrowser(use: (browser: Browser) => Promise<void>): Promise<void> {
  const browser = await launchBrowser();
  await withCleanup(
    () => use(browser),
    () => browser.close(),
  );
}

export function firefoxProblem(): string | undefined {
  return existsSync(FIREFOX) ? undefined : 'Firefox is not installed (apt install firefox-esr)';
}

/** Playwright needs a patched Firefox, so Puppeteer drives the stock one over WebDriver BiDi. */
export async function launchFirefox(): Promise<FirefoxBrowser> {
  const { launch } = await import('puppeteer-core');
  return launch({
    browser: 'firefox',
    executablePath: FIREFOX,
    // Puppeteer's profile already turns off updates, telemetry and safe browsing. With these, no name resolves either.
    extraPrefsFirefox: {
      'network.dns.disabled': true,
      'network.trr.mode': 5,
      'network.proxy.type': 0,
      'network.captive-portal-service.enabled': false,
      'network.connectivity-service.enabled': false,
      'browser.region.network.url': '',
      'dom.push.connection.enabled': false,
      'media.gmp-manager.updateEnabled': false,
    },
  });
}
