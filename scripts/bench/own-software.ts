// Images and environments. These benchmarks need what scripts/install-test-software.sh installs.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { JobRequest } from '@intertie/api';
import { sumBy } from 'es-toolkit';
import { execa } from 'execa';
import { buildLayout, buildSif } from '../support/images.ts';
import { TEST_SOFTWARE } from '../support/test-software.ts';
import { withTestnet } from '../support/testnet.ts';
import { clientOf, succeeded } from './support/client.ts';
import { median, medianOf, seconds, timed } from './support/measure.ts';
import { peaksDuring } from './support/peaks.ts';
import { record } from './support/record.ts';
import { recordSubmission } from './support/recording-proxy.ts';

const [STARTS, RUNS] = [101, 5];
const NUMPY = ['--conda', TEST_SOFTWARE.numpyEnvironment];

/** The time from the API call until the command runs at a partner, which prints the time. The kinds take turns. */
export function cachedStart(): Promise<void> {
  return withTestnet([1, 1], async (net) => {
    const client = clientOf(net.sites[0]);
    const layout = await buildLayout(join(net.dir, 'debian'), [TEST_SOFTWARE.debianTar]);
    await execa({ cwd: net.dir })`/usr/bin/python3 -m venv venv`;
    const flags = {
      plain: [],
      conda: NUMPY,
      venv: ['--venv', 'venv'],
      image: ['--image', layout],
      sif: ['--image', await buildSif(join(net.dir, 'debian.sif'), `oci:${layout}`)],
    };
    const kinds: { name: string; request: JobRequest; delaysMs: number[] }[] = [];
    for (const [name, words] of Object.entries(flags)) {
      const { id, request } = await recordSubmission(net, ['--sites', 'b', ...words, '--', 'date', '+%s%6N']);
      await succeeded(client, id);
      kinds.push({ name, request, delaysMs: [] });
    }

    const delayMs = async (request: JobRequest): Promise<number> => {
      const calledAtMs = performance.timeOrigin + performance.now();
      const { id } = await client.submit(request);
      await succeeded(client, id);
      return Number(await text((await client.log(id, 0, 'stdout')).content)) / 1000 - calledAtMs;
    };
    for (let start = 0; start < STARTS; start++)
      for (const { request, delaysMs } of kinds) delaysMs.push(await delayMs(request));
    const [plainMs = 0, ...othersMs] = kinds.map(({ delaysMs }) => median(delaysMs));
    record('a plain task starts after, ms', plainMs);
    for (const [at, ms] of othersMs.entries())
      record(`${kinds[at + 1]?.name}: ms later`, ms - plainMs, { atMost: 20 });
  });
}

/** A conda environment with Python and numpy goes to a partner, and is then submitted again. */
export function resubmit(): Promise<void> {
  return withTestnet([1, 1], async (net) => {
    const client = clientOf(net.sites[0]);
    const words = ['--sites', 'b', ...NUMPY, '--', 'python', '-c', 'import numpy'];
    const crossedBytes = async (): Promise<number> => sumBy(await client.peers(), (peer) => peer.bytesSent);

    const { result: first, took } = await timed(() => recordSubmission(net, words));
    const bytes = sumBy(first.request.mounts ?? [], ({ tree }) => tree.bytes);
    record('the environment, MB', bytes / 1e6);
    record('seconds to submit it first', took);
    record('and then until the result', await seconds(() => succeeded(client, first.id)));
    const crossedFirst = await crossedBytes();
    record('the share of its bytes that crossed, compressed', crossedFirst / bytes);

    const again = await recordSubmission(net, words);
    await succeeded(client, again.id);
    const sentBytes = again.sentBytes + (await crossedBytes()) - crossedFirst;
    record('bytes sent for the next job, to the gateway and from it', sentBytes, { atMost: bytes / 100 });
    const submitSeconds = async (): Promise<number> => {
      const { result: id, took } = await timed(() => net.intertie('submit', ...words));
      await succeeded(client, id);
      return took;
    };
    record('seconds to submit it again', await medianOf(RUNS, submitSeconds), { atMost: 1 });
  });
}

/** A carried tree of 8,000 files of 4 kB, and one of 80,000, each on a new testnet. */
export async function treeScaling(): Promise<void> {
  const [few, many] = [await costsOfTree(8_000), await costsOfTree(80_000)];
  for (const [label, cost] of Object.entries(few)) {
    record(`${label}: 8,000 files`, cost);
    record('80,000 files', many[label], { atMost: 12 * cost });
  }
}

function costsOfTree(files: number): Promise<Record<string, number>> {
  return withTestnet([1, 1], async ({ intertie, dir, sites: [origin, host] }) => {
    for (let file = 0; file < files; file++) {
      const parent = join(dir, 'tree', `package-${Math.floor(file / 20)}`);
      mkdirSync(parent, { recursive: true });
      writeFileSync(join(parent, `module-${file}.py`), `value = ${file}\n`.repeat(400).slice(0, 4_000));
    }
    await execa`sync`;
    const words = ['--sites', 'b', '--carry', 'tree', '--', 'true'];
    const first = await timed(() => peaksDuring(intertie('run', ...words), origin, host));
    const submitAgain = (): Promise<string> => intertie('submit', ...words);
    const againSeconds = await medianOf(RUNS, () => seconds(submitAgain));
    return {
      'seconds to the first result': first.took,
      "the command's peak, MB": first.result.command,
      "the origin's peak, MB": first.result.origin,
      "the host's peak, MB": first.result.host,
      'seconds to submit again': againSeconds,
      "the command's peak then, MB": (await peaksDuring(submitAgain(), origin, host)).command,
    };
  });
}
