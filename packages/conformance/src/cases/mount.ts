import { type FileSet, featureTag, type ManifestEntry, TREE_ROOT, type Work } from '@intertie/protocol';
import type { Peer } from '../peer.ts';
import { type Requirement, tested, unobservable } from '../requirement.ts';
import { OUTPUT } from '../roles/submission.ts';
import { nonce, replaceBytes } from '../wire/tampering.ts';
import { expectRejection } from './file.ts';
import { assumeFeature, expectStdout } from './task.ts';

export const PATH = '/conformance/tree';
export const MTIME_US = 1e15;

export function entryAt(path: string, more?: Partial<ManifestEntry>): ManifestEntry {
  return { path: `${TREE_ROOT}${path}`, executable: false, mtimeUs: MTIME_US, ...more };
}

export function mounting(peer: Peer, tree: FileSet): { work: Partial<Work> } {
  assumeFeature(peer, 'mounts');
  const needs = { cpus: 1, memoryBytes: 0, gpus: 0, tags: [featureTag('mounts')] };
  return { work: { needs, mounts: [{ path: PATH, tree }] } };
}

/** Sets that only a mount may have: one with a link to an absolute path, and one with a hard link. */
function setsOnlyForMounts({ server }: Peer): FileSet[] {
  const content = server.add(Buffer.from(nonce()));
  return [
    [entryAt('', { link: '/conformance' })],
    [entryAt(''), entryAt('/a', { content }), entryAt('/b', { content, hardLink: `${TREE_ROOT}/a` })],
  ].map((entries) => server.addTree(entries));
}

export const MOUNT: Requirement[] = [
  tested('MOUNT-1', 'show a mounted tree at its path, with its modes, times and links', async (peer) => {
    const text = nonce();
    const content = peer.server.add(Buffer.from(text));
    const tree = peer.server.addTree([
      entryAt('', { mode: 0o550 }),
      entryAt('/a', { content, mode: 0o640 }),
      entryAt('/equal', { content, mode: 0o640 }),
      entryAt('/link', { link: '/no/such/file' }),
      entryAt('/same', { content, mode: 0o640, hardLink: `${TREE_ROOT}/a` }),
    ]);
    const script = `cd ${PATH} && cat a && stat -c ' %a %Y' . a && readlink link && [ a -ef same ] && ! [ a -ef equal ]`;
    const guest = await peer.origin.complete(script, mounting(peer, tree));
    const seconds = MTIME_US / 1e6;
    await expectStdout(peer, guest, `${text} 550 ${seconds}\n 640 ${seconds}\n/no/such/file\n`);
  }),

  tested('MOUNT-2', 'keep a task from changing a mounted tree', async (peer) => {
    const text = nonce();
    const file = entryAt('/a', { content: peer.server.add(Buffer.from(text)), mode: 0o666 });
    const options = mounting(peer, peer.server.addTree([entryAt('', { mode: 0o777 }), file]));
    const script = `cd ${PATH}; (echo more >>a); touch new; cat *`;
    await expectStdout(peer, await peer.origin.complete(script, options), text);
  }),

  tested('MOUNT-3', 'not run a task whose tree breaks the rules', async (peer) => {
    const { server, origin } = peer;
    const content = server.add(Buffer.from(nonce()));
    const entries = [entryAt(''), entryAt('/in', { link: '.' }), entryAt('/in.a', { content })];
    const moved = (to: string): FileSet =>
      server.addTree(entries, (manifest) => replaceBytes(manifest, 'in.a', to));
    const valid = server.addTree(entries);
    // The valid tree goes first, so that a host which has it cached must still notice the false size.
    await origin.complete('true', mounting(peer, valid));
    const noRoot = server.addSet({ data: nonce() });
    for (const tree of [moved('in/a'), moved('../a'), noRoot, { ...valid, bytes: 1 }])
      await origin.expectEnd(await origin.place('true', mounting(peer, tree)), 'staging-failed');
  }),

  tested('MOUNT-4', 'not take as inputs what only a mount may have', async (peer) => {
    const { origin } = peer;
    for (const inputs of setsOnlyForMounts(peer)) {
      await origin.complete('true', mounting(peer, inputs));
      await origin.expectEnd(await origin.place('true', { work: { inputs } }), 'staging-failed');
    }
  }),

  tested('MOUNT-5', 'not accept as outputs what only a mount may have', async (peer) => {
    const output = { path: OUTPUT, link: 'conformance', executable: false };
    const outputs = peer.server.addManifest([output], (manifest) => replaceBytes(manifest, 'conf', '/con'));
    await expectRejection(peer, outputs, 'with a link to an absolute path');
  }),

  unobservable('MOUNT-6', 'never show a task half of a tree', 'it takes a crash'),

  tested('MOUNT-7', 'put the words of the command prefix before the command, unchanged', async (peer) => {
    assumeFeature(peer, 'command-prefix');
    const work = { commandPrefix: ['printf', '%s|', '{index}', '$HOME *'], command: ['n{index}'] };
    await expectStdout(
      peer,
      await peer.origin.complete('', { work, of: { task: 7 } }),
      '{index}|$HOME *|n7|',
    );
  }),
];
