import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { EstimateInfo } from '@intertie/api';
import { withTestnet } from '../support/testnet.ts';
import { type Bounds, record } from './support/record.ts';

const SECONDS = 1;

/** A tag tells each task how long to sleep at its site, so that one site can be made twice as slow. */
export function speedChange(): Promise<void> {
  return withTestnet([4, 4], async ({ intertie, reconfigure, dir }) => {
    const setPace = (site: string, seconds: number): void =>
      writeFileSync(join(dir, site, 'pace'), `${seconds}`);
    await reconfigure((toml, { name }) => {
      const tagDir = join(dir, name);
      mkdirSync(tagDir);
      setPace(name, SECONDS);
      return `${toml}\n[tags.pace]\npaths = ["${tagDir}"]\nsetup = "export PACE=$(cat ${tagDir}/pace)"\n`;
    });

    const job = ['--needs', 'pace', '--', 'sh', '-c', 'sleep $PACE'];
    const runAt = (site: string, tasks: number): Promise<string> =>
      intertie('run', '--sites', site, '--array', `1-${tasks}`, ...job);
    const estimateAt = async (where: string): Promise<number> => {
      const { sites }: EstimateInfo = JSON.parse(await intertie('estimate', '--json', ...job));
      return (sites.find(({ site }) => site === where)?.runtimeMs ?? Number.NaN) / 1000;
    };
    const near = (seconds: number): Bounds => ({ atLeast: 0.9 * seconds, atMost: 1.15 * seconds });
    await runAt('a', 8);
    await runAt('b', 60);
    record('seconds expected at b', await estimateAt('b'), near(SECONDS));
    setPace('b', 2 * SECONDS);
    await runAt('b', 30);
    record('after 30 tasks at half the speed', await estimateAt('b'), near(2 * SECONDS));
    record('and at a', await estimateAt('a'), near(SECONDS));
  });
}
