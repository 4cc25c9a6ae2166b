import { execFile, execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { withTestnet } from '../testnet.mjs';
import { clientOf, succeeded } from './api.mjs';
import { Findings } from './findings.mjs';
import { median, seconds } from './measure.mjs';

const [BYTES, RUNS, SMALL_FILES, DELAY_MS] = [2 ** 29, 5, 10_000, 50];
const BARE_STREAM = fileURLToPath(new URL('../../packages/daemon/bench/bare-stream.mjs', import.meta.url));

async function bareSeconds() {
  return Number((await promisify(execFile)(process.execPath, [BARE_STREAM, BYTES])).stdout);
}

/** Each crossing is timed from the end of the host's drain to the task's result, so it leaves out the upload. */
export function staging() {
  return withTestnet([1, 1], async ({ intertie, dir, root, sites: [a, b] }) => {
    const [origin, host] = [clientOf(a), clientOf(b)];
    const cross = async (...words) => {
      await host.drain();
      let id;
      const upload = await seconds(async () => {
        id = await intertie('submit', '--sites', 'b', ...words);
      });
      return {
        id,
        upload,
        crossing: await seconds(() => host.resume().then(() => succeeded(origin, { id }))),
      };
    };
    const findings = new Findings();

    const [bare, ours] = [[], []];
    const largeRate = async () => {
      execFileSync('sh', ['-c', `head -c ${BYTES} /dev/urandom > large; sync`], { cwd: dir });
      return BYTES / 1e6 / (await cross('--in', 'large', '--', 'true')).crossing;
    };
    for (let run = 0; run < RUNS; run++) {
      ours.push(await largeRate());
      bare.push(BYTES / 1e6 / (await bareSeconds()));
    }
    findings.add('a bare stream, MB/s', median(bare));
    findings.add('a large input, MB/s', median(ours));
    findings.add('its share of the bare stream', median(ours) / median(bare), { atLeast: 0.7 });

    const writeSmallFiles = (name) => {
      mkdirSync(join(dir, name));
      for (let file = 0; file < SMALL_FILES; file++)
        writeFileSync(join(dir, name, `${file}`), `${name[0]}${file}\n`.repeat(170));
    };
    writeSmallFiles('small');
    const inputs = await cross('--in', 'small', '--', 'true');
    findings.add(`${SMALL_FILES} small inputs: seconds to upload`, inputs.upload);
    findings.add('to cross', inputs.crossing);
    const outputs = await cross('--', 'sh', '-c', `seq ${200 * SMALL_FILES} | split -l 200 -a 4 - part`);
    findings.add('as many outputs: to be made and to cross', outputs.crossing);
    findings.add('to fetch', await seconds(() => intertie('fetch', outputs.id, '--to', 'fetched')));

    await intertie('testnet', 'slow', 'b', '--delay', `${DELAY_MS}ms`, '--dir', join(root, 'net'));
    findings.add(`a large input with ${DELAY_MS} ms each way, MB/s`, await largeRate());
    writeSmallFiles('far');
    const { crossing } = await cross('--in', 'far', '--', 'true');
    findings.add('small inputs, seconds to cross', crossing);
    findings.add('in round trips for each', (1000 * crossing) / (2 * DELAY_MS) / SMALL_FILES, {
      atMost: 0.02,
    });
    return findings.result;
  });
}
