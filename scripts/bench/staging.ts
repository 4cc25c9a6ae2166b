import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execaNode } from 'execa';
import { interrupted } from '../support/cleanup.ts';
import { withTestnet } from '../support/testnet.ts';
import { clientOf, succeeded } from './support/client.ts';
import type { Figures } from './support/figures.ts';
import { median, seconds, timed } from './support/measure.ts';

const [BYTES, RUNS, SMALL_FILES, DELAY_MS] = [2 ** 29, 5, 10_000, 50];
const BARE_STREAM = fileURLToPath(new URL('./support/bare-stream.ts', import.meta.url));

async function bareSeconds(): Promise<number> {
  return Number(
    (await execaNode(BARE_STREAM, [`${BYTES}`], { cancelSignal: interrupted, ipc: false })).stdout,
  );
}

/** Each crossing is timed from the end of the host's drain to the task's result, so it leaves out the upload. */
export function staging(figures: Figures): Promise<void> {
  return withTestnet([1, 1], async ({ intertie, testnet, dir, sites: [a, b] }) => {
    const [origin, host] = [clientOf(a), clientOf(b)];
    const cross = async (...words: string[]): Promise<{ id: string; upload: number; crossing: number }> => {
      await host.drain();
      const { result: id, took: upload } = await timed(() => intertie('submit', '--sites', 'b', ...words));
      return {
        id,
        upload,
        crossing: await seconds(() => host.resume().then(() => succeeded(origin, id))),
      };
    };

    const [bare, ours]: [number[], number[]] = [[], []];
    const largeRate = async (): Promise<number> => {
      execFileSync('sh', ['-c', `head -c ${BYTES} /dev/urandom > large; sync`], { cwd: dir });
      return BYTES / 1e6 / (await cross('--in', 'large', '--', 'true')).crossing;
    };
    for (let run = 0; run < RUNS; run++) {
      ours.push(await largeRate());
      bare.push(BYTES / 1e6 / (await bareSeconds()));
    }
    figures.add('a bare stream, MB/s', median(bare));
    figures.add('a large input, MB/s', median(ours));
    figures.add('its share of the bare stream', median(ours) / median(bare), { atLeast: 0.7 });

    const writeSmallFiles = (name: string): void => {
      mkdirSync(join(dir, name));
      for (let file = 0; file < SMALL_FILES; file++)
        writeFileSync(join(dir, name, `${file}`), `${name[0]}${file}\n`.repeat(170));
    };
    writeSmallFiles('small');
    const inputs = await cross('--in', 'small', '--', 'true');
    figures.add(`${SMALL_FILES} small inputs: seconds to upload`, inputs.upload);
    figures.add('to cross', inputs.crossing);
    const outputs = await cross('--', 'sh', '-c', `seq ${200 * SMALL_FILES} | split -l 200 -a 4 - part`);
    figures.add('as many outputs: to be made and to cross', outputs.crossing);
    figures.add('to fetch', await seconds(() => intertie('fetch', outputs.id, '--to', 'fetched')));

    await testnet('slow', 'b', '--delay', `${DELAY_MS}ms`);
    figures.add(`a large input with ${DELAY_MS} ms each way, MB/s`, await largeRate());
    writeSmallFiles('far');
    const { crossing } = await cross('--in', 'far', '--', 'true');
    figures.add('small inputs, seconds to cross', crossing);
    figures.add('in round trips for each', (1000 * crossing) / (2 * DELAY_MS) / SMALL_FILES, {
      atMost: 0.02,
    });
  });
}
