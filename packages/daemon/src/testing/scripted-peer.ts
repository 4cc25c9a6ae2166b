// A real daemon, and a scripted peer on real sockets.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@intertie/api';
import { powerOff } from '@intertie/execution';
import { blobOf } from '@intertie/files';
import { codecs, PROTOCOLS, readInvitation } from '@intertie/protocol';
import { generateKeyPair } from '@libp2p/crypto/keys';
import { onTestFinished } from 'vitest';
import { runnerPath, scratchDir, silent } from '../../../files/src/testing/scratch.ts';
import { initSite } from '../config/init.ts';
import { loadConfig } from '../config/load.ts';
import { startDaemon } from '../daemon.ts';
import { Channel } from '../network/channel.ts';
import { connect } from '../network/dialling.ts';
import { createNode } from '../network/node.ts';

const LOOPBACK = '/ip4/127.0.0.1/tcp/0';
export const attempt = { job: 1, task: 0, epoch: 1, serial: 1 };
const work = {
  owner: 'eve',
  command: ['true'],
  env: [],
  needs: { cpus: 1, memoryBytes: 0, gpus: 0, tags: [] },
  outputs: [],
};
export const offerOf = (changes) => ({
  kind: 'offer',
  work: { ...work, ...changes },
  tasks: [{ attempt, expectedMs: 1, startWithinMs: 0, committed: true }],
  leaseMs: 60_000,
});
export const advertOf = (cpus, sequence) => ({
  kind: 'advert',
  profile: {
    nodeClasses: [{ nodes: 1, cpus, memoryBytes: 1, gpus: 0, platform: 'linux-x64' }],
    tags: [],
    takesGuests: true,
    maxInputBytes: 1e9,
  },
  load: {
    version: { epoch: 1, sequence },
    gaps: [{ nodeClass: 0, cpus, memoryBytes: 1, gpus: 0 }],
    waitMs: 0,
    queueOpen: true,
  },
  runtimes: [],
  failureRates: { nodePerHour: 0, software: 0, linkPerHour: 0, nodeCpus: 1 },
});

export async function startSite() {
  const siteDir = scratchDir();
  await initSite(siteDir, { name: 'a', cpus: 1, listen: LOOPBACK, isolation: 'none' });
  const { stop } = await startDaemon({ siteDir, config: await loadConfig(siteDir), runnerPath, log: silent });
  onTestFinished(() => stop().then(() => powerOff(siteDir)));
  const read = (name) => readFileSync(join(siteDir, name), 'utf8').trim();
  return new Client(() => ({ url: read('api.url'), token: read('admin.token') }));
}

/** It takes the daemon's hand-off stream, and gathers what comes on it in `heard`. */
export async function startPeer(client, protocol = PROTOCOLS.handoff) {
  const key = await generateKeyPair('Ed25519');
  const node = await createNode(key, { listen: [LOOPBACK], announce: [] });
  const heard = [];
  let isReading = true;
  await node.handle(protocol, async (stream) => {
    for (const channel = new Channel(stream); isReading; ) heard.push(await channel.read(codecs.peerMessage));
  });
  await node.start();
  onTestFinished(() => node.stop());
  const { peerId, addresses } = await client.site();
  const connection = await connect(node, peerId, addresses);
  const open = async (name) => new Channel(await connection.newStream(name));
  const ask = async (name, [requestCodec, replyCodec], request) => {
    const channel = await open(name);
    channel.send(requestCodec, request);
    return channel.read(replyCodec);
  };
  const peer = {
    node,
    connection,
    heard,
    open,
    stopReading() {
      isReading = false;
    },
    signer: { site: node.peerId.toString(), sign: (bytes) => key.sign(bytes) },
    join: (secret, name = 'peer') =>
      ask(PROTOCOLS.join, [codecs.joinRequest, codecs.joinReply], { secret, name, addresses: [] }),
    get: (id, hash) =>
      ask(PROTOCOLS.files, [codecs.fileRequest, codecs.fileReply], {
        kind: 'get',
        attempt: id,
        wants: [{ hash, offset: 0 }],
      }),
    async becomeMember(name) {
      await peer.join(readInvitation((await client.invite(60_000)).token).secret, name);
      const channel = await open(PROTOCOLS.handoff);
      return (message) => channel.send(codecs.peerMessage, message);
    },
  };
  return peer;
}

export async function upload(client, text) {
  const blob = blobOf(Buffer.from(text));
  await client.upload(blob, [Buffer.from(text)]);
  return { path: 'file', content: blob, executable: false };
}
