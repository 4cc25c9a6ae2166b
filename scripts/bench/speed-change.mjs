import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withTestnet } from '../testnet.mjs';
import { Findings } from './findings.mjs';

const SECONDS = 1;

/** A tag tells each task how long to sleep at its site, so that one site can be made twice as slow. */
export function speedChange() {
  return withTestnet([4, 4], async ({ intertie, root }) => {
    const net = join(root, 'net');
    const setPace = (site, seconds) => writeFileSync(join(root, site, 'pace'), `${seconds}`);
    for (const site of ['a', 'b']) {
      const dir = join(root, site);
      mkdirSync(dir);
      setPace(site, SECONDS);
      const tag = `paths = ["${dir}"]\nsetup = "export PACE=$(cat ${dir}/pace)"`;
      appendFileSync(join(net, site, 'intertie.toml'), `\n[tags.pace]\n${tag}\n`);
    }
    for (const verb of ['down', 'up']) await intertie('testnet', verb, '--dir', net);

    const job = ['--needs', 'pace', '--', 'sh', '-c', 'sleep $PACE'];
    const runAt = (site, tasks) => intertie('run', '--sites', site, '--array', `1-${tasks}`, ...job);
    const estimateAt = async (where) => {
      const { sites } = JSON.parse(await intertie('estimate', '--json', ...job));
      return sites.find(({ site }) => site === where).runtimeMs / 1000;
    };
    const near = (seconds) => ({ atLeast: 0.9 * seconds, atMost: 1.15 * seconds });
    const found = new Findings();
    await runAt('a', 8);
    await runAt('b', 60);
    found.add('seconds expected at b', await estimateAt('b'), near(SECONDS));
    setPace('b', 2 * SECONDS);
    await runAt('b', 30);
    found.add('after 30 tasks at half the speed', await estimateAt('b'), near(2 * SECONDS));
    found.add('and at a', await estimateAt('a'), near(SECONDS));
    return found.result;
  });
}
