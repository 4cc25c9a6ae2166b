// Traced jobs on real daemons, from the request to the outputs that reach their origin.

import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { ADA } from '../packages/execution/src/testing/traces.ts';
import { blobOf } from '../packages/files/src/index.ts';
import { codecs } from '../packages/protocol/src/index.ts';
import { Federation } from './support/federation.ts';

describe.runIf(inject('sandboxed') && inject('tracing'))('a traced job', () => {
  const net = new Federation();
  const data = Buffer.alloc(3 * 2 ** 20, 'ACGT');
  const entry = (path, more) => ({ path, executable: false, ...more });
  let tree = null;
  beforeAll(async () => {
    await net.up([1, 1], { edit: (text) => text.replace('\n[limits]\n', '$&task_disk = "2M"\n') });
    await net.a.client.upload(blobOf(data), [data]);
    tree = await net.a.client.storeTree([
      entry('root'),
      entry('root/data', { content: blobOf(data) }),
      entry('root/unsent', { unsentBytes: 2 ** 40 }),
    ]);
  });
  afterAll(() => net.down());

  const request = (script, more) => ({
    ...{ command: ['sh', '-c', script], forward: true, traced: ADA },
    ...{ mounts: [{ path: ADA.home, tree, writable: true }], ...more },
  });

  async function run(script) {
    const { client } = net.a;
    await net.idle();
    const { id } = await client.submit(request(script));
    const [task] = await net.ended(id);
    const outputs = new Map();
    for await (const page of client.outputs(id))
      for (const { path, content } of page.flatMap(({ files }) => files))
        outputs.set(path, await buffer(await client.download(id, 0, content.hash)));
    return { task, outputs, trace: outputs.has('trace') && codecs.trace.decode(outputs.get('trace')) };
  }

  test('returns its trace and its files, and what it was given counts in no disk limit', async () => {
    // A running task's disk is first measured after two seconds.
    const { task, outputs, trace } = await run('cd; head -c 4 data >out; sleep 3');
    const { content } = trace.written.find(({ path }) => path === 'home/ada/out');
    expect([task.state, tree.bytes]).toEqual(['succeeded', data.length]);
    expect(outputs.get(`files/${content.hash}`).toString()).toBe('ACGT');
  });

  test('is held to the disk limit for what it writes', async () => {
    const { task } = await run('cd; cp data again');
    expect(task.cause).toBe('disk-limit');
  });

  test('that reads an unsent file is stopped, and its trace says so', async () => {
    const { trace } = await run('head -c 1 ~/unsent; sleep 600');
    expect(trace.incomplete).toBe(true);
    expect(trace.accesses).toContainEqual(
      expect.objectContaining({ kind: 'read', path: '/home/ada/unsent' }),
    );
  });

  test.each([
    ['a writable mount', () => ({ traced: undefined })],
    ['unsent or unlisted entries', () => ({ traced: undefined, mounts: [{ path: '/p', tree }] })],
    ['output patterns', () => ({ outputs: ['out'] })],
    ['inputs', () => ({ inputs: [entry('in')] })],
    ['inputs', () => ({ taskInputs: [{ files: [entry('in')] }] })],
    ['image cannot be writable', () => ({ mounts: [{ path: '/', tree, writable: true }] })],
  ])('is refused at once, for "%s"', async (reason, more) => {
    await expect(net.a.client.submit(request('true', more()))).rejects.toThrow(reason);
  });
});
