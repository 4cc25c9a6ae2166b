import type { FileSet } from '@intertie/protocol';
import type { Peer } from '../peer.ts';
import { type Requirement, tested } from '../requirement.ts';
import { SLEEP } from '../roles/origin-role.ts';
import { INPUT, OUTPUT } from '../roles/submission.ts';
import { assume, given, must } from '../verdict.ts';
import { nonce, replaceBytes } from '../wire/tampering.ts';
import { expectStdout } from './task.ts';

const ASK_AGAIN_MS = 50;

async function expectStagingFailure({ origin }: Peer, inputs: FileSet): Promise<void> {
  await origin.expectEnd(await origin.place('true', { work: { inputs } }), 'staging-failed');
}

/** Only a new offer proves that the gateway rejected the result. A missing output could be the work of the user's command. */
export async function expectRejection({ host, wait }: Peer, outputs: FileSet, what: string): Promise<void> {
  const { job, offered } = await host.submitAndAccept();
  host.succeed(offered, outputs);
  await wait.expect('the job to end, or to be offered again', () => job.hasEnded || host.offers[1]);
  must(host.offers[1], `it ended the job on a result ${what}`);
}

export const FILE: Requirement[] = [
  tested('FILE-1', "put a task's inputs at their paths", async (peer) => {
    const { origin, server } = peer;
    const [shared, own] = [nonce(), nonce()];
    const script = '#!/bin/sh\ncat "a b/shared" empty own\n';
    const work = { inputs: server.addSet({ 'bin/show.sh': script, 'a b/shared': shared, empty: '' }) };
    const guest = await origin.complete('./bin/show.sh', { work, task: { inputs: server.addSet({ own }) } });
    await expectStdout(peer, guest, shared + own);
  }),

  tested('FILE-2', 'not run a task on an input that does not match its hash', async (peer) => {
    const text = nonce();
    const inputs = peer.server.addSet({ data: text });
    peer.server.corrupt(text);
    await expectStagingFailure(peer, inputs);
  }),

  tested('FILE-3', 'not run a task whose manifest breaks the rules', async (peer) => {
    const { server } = peer;
    const escaping = (manifest: Uint8Array): Uint8Array => replaceBytes(manifest, 'up/', '../');
    await expectStagingFailure(peer, server.addSet({ 'up/conformance': nonce() }, escaping));
    await expectStagingFailure(peer, { ...server.addSet({ understated: nonce() }), bytes: 1 });
  }),

  tested('FILE-4', "serve a guest's results, from any offset", async ({ origin, files }) => {
    // The task prints 300,000 bytes, so that its log spans more than one chunk.
    const { attempt, outcome } = await given(origin.complete('printf "%300000s" end; echo made > out'));
    const log = await files.read(attempt, outcome.stdout);
    assume(outcome.stdout && log.length > 3, 'it reported no log');
    const rest = await files.get(attempt, outcome.stdout, log.length - 3);
    must(
      rest?.equals(log.subarray(-3)),
      `asked for the last 3 bytes, it sent ${rest?.length ?? 'a refusal'}`,
    );
    const outputs = await files.readSet(attempt, outcome.outputs);
    must(outputs.get('out') === 'made\n', 'it did not serve the file that the task made');
  }),

  tested('FILE-5', "serve a running guest's log", async ({ origin, files, wait }) => {
    const { attempt } = await origin.start(`printf 'so far'; ${SLEEP}`);
    for (const endMs = performance.now() + wait.timeoutMs; ; await wait.pause(ASK_AGAIN_MS)) {
      const chunk = await files.ask({ kind: 'tail', attempt, stream: 'stdout', offset: 3 });
      must(chunk, 'it refused the log');
      if (String(chunk) === 'far') return;
      must(
        chunk.length === 0,
        `from offset 3 of "so far" it sent ${JSON.stringify(String(chunk).slice(0, 20))}`,
      );
      must(performance.now() < endMs, 'the log stayed empty');
    }
  }),

  tested(
    'FILE-6',
    'refuse a result to a request that names another attempt',
    async ({ origin, files, ids }) => {
      const { stdout } = (await given(origin.complete(`echo ${nonce()}`))).outcome;
      assume(stdout, 'it reported no log');
      const other = await given(origin.complete('true'));
      for (const attempt of [other.attempt, ids.attempt()])
        must(!(await files.get(attempt, stdout)), 'it served a file for its hash alone');
    },
  ),

  tested('FILE-7', "serve a committed attempt's inputs to its host", async ({ host, files }) => {
    const { job, offered } = await host.submitAndAccept();
    const { attempt, work, inputs = work.inputs } = offered;
    assume(inputs, `the command that submits did not send ${INPUT}`);
    const served = await files.readSet(attempt, inputs);
    must(served.get(INPUT) === job.input, `it did not serve ${INPUT} as it was submitted`);
    if (work.interactive)
      must(await files.ask({ kind: 'tail', attempt, stream: 'stdin', offset: 0 }), 'it refused the stdin');
  }),

  tested(
    'FILE-8',
    'refuse an input to a request that names another attempt',
    async ({ host, files, ids }) => {
      const { attempt, work, inputs = work.inputs } = (await host.submitAndAccept()).offered;
      assume(inputs, `the command that submits did not send ${INPUT}`);
      must(!(await files.get(ids.attempt(attempt), inputs.manifest)), 'it served a file for its hash alone');
    },
  ),

  tested('FILE-9', 'not accept a result that does not match its hash', async (peer) => {
    const text = nonce();
    const outputs = peer.server.addSet({ [OUTPUT]: text });
    peer.server.corrupt(text);
    await expectRejection(peer, outputs, 'whose bytes did not match their hash');
  }),

  tested('FILE-10', 'not accept outputs that were not asked for', async (peer) => {
    const outputs = peer.server.addSet({ [OUTPUT]: nonce(), unasked: nonce() });
    await expectRejection(peer, outputs, 'with a file that was not asked for');
  }),
];
