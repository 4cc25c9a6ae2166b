// node scripts/screenshot.mjs: keeps a testnet busy for three minutes, and saves its dashboard as docs/dashboard.png.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { launchBrowser } from './browser.mjs';
import { withTestnet } from './testnet.mjs';

const PICTURE = fileURLToPath(new URL('../docs/dashboard.png', import.meta.url));
const CPUS = [12, 4, 16, 8, 6, 12, 4];
const SHOT_AT_SECONDS = 180;

/** At what second each job is submitted and at which site, its name, its tasks, and about how long each takes. */
const JOBS = [
  [0, 'a', 'index-genome', 8, 9],
  [6, 'a', 'check-reads', 60, 0.4],
  [14, 'b', 'fold-proteins', 40, 12, '--sites', 'a,b'],
  [30, 'a', 'align-reads', 420, 4],
  [72, 'a', 'count-motifs', 300, 1.5],
  [92, 'b', 'ocean-model', 7, 140, '--sites', 'a,b'],
  [94, 'g', 'galaxy-merger', 6, 140, '--sites', 'a,g'],
  [100, 'a', 'call-variants', 90, 20],
  [138, 'a', 'bootstrap-trees', 900, 7],
];

await withTestnet(CPUS, async ({ intertie, root }) => {
  const beganMs = performance.now();
  const sleepUntil = (seconds) => sleep(Math.max(0, beganMs + 1000 * seconds - performance.now()));
  for (const [second, site, name, tasks, taskSeconds, ...options] of JOBS) {
    await sleepUntil(second);
    const script = `sleep $((${1000 * taskSeconds} * (70 + {index} * 37 % 61) / 100))e-3; echo ${name} {index} done`;
    const where = ['--dir', join(root, 'net', site)];
    await intertie(
      'submit',
      ...where,
      '--name',
      name,
      '--array',
      `1-${tasks}`,
      ...options,
      '--',
      'sh',
      '-c',
      script,
    );
  }
  await sleepUntil(SHOT_AT_SECONDS);

  const browser = await launchBrowser();
  try {
    const viewport = { width: 1440, height: 900 };
    const page = await browser.newPage({ viewport, deviceScaleFactor: 1.5, colorScheme: 'dark' });
    await page.goto(JSON.parse(await intertie('dashboard', '--json')).url);
    await page.getByRole('img', { name: /of the prediction/ }).waitFor();
    await page.evaluate(() => document.fonts.ready);
    await page.screenshot({ path: PICTURE, fullPage: true });
  } finally {
    await browser.close();
  }
});
console.log(PICTURE);
