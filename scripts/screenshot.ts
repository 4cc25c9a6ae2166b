// npm run screenshot: keeps a testnet busy for three minutes, and saves its dashboard as docs/dashboard.png.
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { withBrowser } from './support/browser.ts';
import { type Site, withTestnet } from './support/testnet.ts';

const PICTURE = fileURLToPath(new URL('../docs/dashboard.png', import.meta.url));
const CPUS = [12, 4, 16, 8, 6, 12, 4];
const SHOT_AT_SECONDS = 180;

/** At what second each job is submitted and at which site, its name, its tasks, and about how long each takes. */
const JOBS: [number, string, string, number, number, ...string[]][] = [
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

await withTestnet(CPUS, async ({ intertie, sites }) => {
  const beganMs = performance.now();
  const sleepUntil = (seconds: number): Promise<void> =>
    sleep(Math.max(0, beganMs + 1000 * seconds - performance.now()));
  for (const [second, site, name, tasks, taskSeconds, ...options] of JOBS) {
    await sleepUntil(second);
    const script = `sleep $((${1000 * taskSeconds} * (70 + {index} * 37 % 61) / 100))e-3; echo ${name} {index} done`;
    const { dir } = sites.find((each) => each.name === site) as Site;
    const job = ['--dir', dir, '--name', name, '--array', `1-${tasks}`, ...options];
    await intertie('submit', ...job, '--', 'sh', '-c', script);
  }
  await sleepUntil(SHOT_AT_SECONDS);

  await withBrowser(async (browser) => {
    const viewport = { width: 1440, height: 900 };
    const page = await browser.newPage({ viewport, deviceScaleFactor: 1.5, colorScheme: 'dark' });
    await page.goto(JSON.parse(await intertie('dashboard', '--json')).url);
    await page.getByRole('img', { name: /of the prediction/ }).waitFor();
    await page.evaluate('document.fonts.ready');
    await page.screenshot({ path: PICTURE, fullPage: true });
  });
});
console.log(PICTURE);
