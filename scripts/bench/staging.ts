import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execaNode } from 'execa';
import { withTestnet } from '../support/testnet.ts';
import { clientOf, succeeded } from './support/client.ts';
import { median, seconds, timed } from './support/measure.ts';
import { record } from './support/record.ts';

const [BYTES, RUNS, SMALL_FILES, DELAY_MS] = [2 ** 29, 5, 10_000, 50];
const BARE_STREAM = fileURLToPath(new URL('./support/bare-stream.ts', import.meta.url));

async function bareSeconds(): Promise<number> {
  const { stdout } = await execaNode(BARE_STREAM, [`${BYTES}`], { ipc: false });
  return Number(stdout);
}

/** The host is drained during each upload. A crossing is the time from its resumption to the task's result. */
export function staging(): Promise<void> {
  return withTestnet([1, 1], async ({ intertie, testnet, dir, sites: [a, b] }) => {
    const [origin, host] = [clientOf(a), clientOf(b)];
    const cross = async (...words: string[]): Promise<{ id: string; upload: number; crossing: number }> => {
      await host.drain();
      const { result: id, took: upload } = await timed(() => intertie('submit', '--sites', 'b', ...words));
      const crossing = await seconds(() => host.resume().then(() => succeeded(origin, id)));
      return { id, upload, crossing };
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
    record('a bare stream, MB/s', median(bare));
    record('a large input, MB/s', median(ours));
    record('its share of the bare stream', median(ours) / median(bare), { atLeast: 0.7 });

    const writeSmallFiles = (name: string): void => {
      mkdirSync(join(dir, name));
      for (let file = 0; file < SMALL_FILES; file++)
        writeFileSync(join(dir, name, `${file}`), `${name[0]}${file}\n`.repeat(170));
    };
    writeSmallFiles('small');
    const inputs = await cross('--in', 'small', '--', 'true');
    record(`${SMALL_FILES} small inputs: seconds to upload`, inputs.upload);
    record('to cross', inputs.crossing);
    const outputs = await cross('--', 'sh', '-c', `seq ${200 * SMALL_FILES} | split -l 200 -a 4 - part`);
    record('as many outputs: to be made and to cross', outputs.crossing);
    record('to fetch', await seconds(() => intertie('fetch', outputs.id, '--to', 'fetched')));

    await testnet('slow', 'b', '--delay', `${DELAY_MS}ms`);
    record(`a large input with ${DELAY_MS} ms each way, MB/s`, await largeRate());
    writeSmallFiles('far');
    const { crossing } = await cross('--in', 'far', '--', 'true');
    record('small inputs, seconds to cross', crossing);
    record('in round trips for each', (1000 * crossing) / (2 * DELAY_MS) / SMALL_FILES, { atMost: 0.02 });
  });
}
