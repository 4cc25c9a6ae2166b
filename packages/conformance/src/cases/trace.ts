import {
  codecs,
  featureTag,
  type ManifestEntry,
  type Outcome,
  TRACE_OUTPUTS,
  type Trace,
  type Work,
} from '@intertie/protocol';
import type { Peer } from '../peer.ts';
import { type Requirement, recommended, tested } from '../requirement.ts';
import type { Guest } from '../roles/origin-role.ts';
import { given, must } from '../verdict.ts';
import { nonce } from '../wire/tampering.ts';
import { entryAt, MTIME_US, mounting, PATH } from './mount.ts';
import { assumeFeature, expectStdout } from './task.ts';

const ACCOUNT = { user: 'ada', uid: 5001, group: 'lab', gid: 600, home: PATH, shell: '/bin/sh' };
const UNSENT = entryAt('/unsent', { unsentBytes: 2 ** 34, mode: 0o640 });

/** A traced task with one writable directory. The entries must be sorted. */
function traced(peer: Peer, ...entries: ManifestEntry[]): { work: Partial<Work> } {
  assumeFeature(peer, 'tracing');
  const needs = { cpus: 1, memoryBytes: 0, gpus: 0, tags: ['mounts', 'tracing'].map(featureTag) };
  const tree = peer.server.addTree([entryAt(''), ...entries]);
  return { work: { needs, traced: ACCOUNT, mounts: [{ path: PATH, tree, writable: true }] } };
}

function fileAt({ server }: Peer, path: string, text: string): ManifestEntry {
  return entryAt(path, { content: server.add(Buffer.from(text)) });
}

async function readTrace(
  { files }: Peer,
  { attempt, outcome }: Guest & { outcome: Outcome },
): Promise<{ trace: Trace; textOf(path: string): Promise<string | undefined> }> {
  const outputs = await files.readManifest(attempt, outcome.outputs);
  const contentOf = (name: string): ManifestEntry['content'] =>
    outputs.find(({ path }) => path === name)?.content;
  must(contentOf(TRACE_OUTPUTS.trace), 'it returned no trace');
  const trace = codecs.trace.decode(await files.read(attempt, contentOf(TRACE_OUTPUTS.trace)));
  const textOf = async (path: string): Promise<string | undefined> => {
    const hash = trace.written.find((entry) => `/${entry.path}` === path)?.content?.hash;
    const content = contentOf(`${TRACE_OUTPUTS.filesDir}/${hash}`);
    return content && String(await files.read(attempt, content));
  };
  return { trace, textOf };
}

/** `access` is a kind and a path within the mount, such as "read /a". */
function hasAccess({ accesses }: Trace, access: string): boolean {
  return accesses.some(({ kind, path }) => `${kind} ${path}` === access.replace(' ', ` ${PATH}`));
}

export const TRACE: Requirement[] = [
  tested('TRACE-1', "run a traced task as its origin's user, with no network", async (peer) => {
    const script = 'echo $(id -un) $(id -u) $(id -gn) $(id -g) ~ada $(grep -c : /proc/net/dev)';
    await expectStdout(
      peer,
      await peer.origin.complete(script, traced(peer)),
      `ada 5001 lab 600 ${PATH} 1\n`,
    );
  }),

  tested('TRACE-2', 'give each traced task its own host name and process ids', async (peer) => {
    const words = new Set<string>();
    for (const _ of [1, 2, 3]) {
      const { attempt, outcome } = await peer.origin.complete('echo $$ $(uname -n)', traced(peer));
      for (const word of String(await given(peer.files.read(attempt, outcome.stdout))).split(' '))
        words.add(word);
    }
    // Two of the ids may be equal by chance.
    must(words.size >= 5, `three tasks had only these ids and names: ${JSON.stringify([...words])}`);
  }),

  tested('TRACE-3', 'show an unsent file with its size, mode and time', async (peer) => {
    const guest = await peer.origin.complete(`stat -c '%s %a %Y' ${PATH}/unsent`, traced(peer, UNSENT));
    await expectStdout(peer, guest, `${UNSENT.unsentBytes} 640 ${MTIME_US / 1e6}\n`);
  }),

  tested('TRACE-4', 'give each task its own copy of a writable tree', async (peer) => {
    const text = nonce();
    const options = traced(peer, fileAt(peer, '/a', text));
    for (const _ of [1, 2])
      await expectStdout(
        peer,
        await peer.origin.complete(`cd ${PATH}; echo >>a; cat a`, options),
        `${text}\n`,
      );
  }),

  tested('TRACE-5', 'return what differs in the writable trees', async (peer) => {
    const entries = ['/changed', '/gone', '/same'].map((path) => fileAt(peer, path, 'old'));
    const script = `cd ${PATH}; printf new 1<>changed; touch -r same changed; rm gone; ln -s /etc link`;
    const { trace, textOf } = await readTrace(
      peer,
      await peer.origin.complete(script, traced(peer, ...entries)),
    );
    const seen = JSON.stringify([trace.written.map(({ path }) => `/${path}`).sort(), trace.removed]);
    const expected = JSON.stringify([[PATH, `${PATH}/changed`, `${PATH}/link`], [`${PATH}/gone`]]);
    must(seen === expected, `it reported ${seen} as written and removed, and not ${expected}`);
    must((await textOf(`${PATH}/changed`)) === 'new', 'it did not return the bytes of a written file');
  }),

  tested('TRACE-6', 'return the trace of a task that fails', async (peer) => {
    const guest = await peer.origin.place(`cat ${PATH}/missing`, traced(peer));
    const { trace } = await readTrace(peer, {
      ...guest,
      outcome: await peer.origin.expectEnd(guest, 'exit-code'),
    });
    const isMiss = ({ kind, path }: Trace['accesses'][number]): boolean =>
      kind === 'missed' && path === `${PATH}/missing`;
    must(trace.accesses.some(isMiss), 'its trace lacks the file that the task looked for in vain');
  }),

  tested(
    'TRACE-7',
    'decline a writable mount without `traced`, and a traced task with outputs',
    async (peer) => {
      const { work } = traced(peer);
      for (const more of [{ traced: undefined }, { outputs: ['out'] }]) {
        const answer = await given(
          peer.origin.offer(peer.origin.draft('true', { work: { ...work, ...more } })),
        );
        must(answer.kind === 'declined', 'it took such a task');
      }
    },
  ),

  tested('TRACE-8', 'not show an unsent file to a task that is not traced', async (peer) => {
    assumeFeature(peer, 'tracing');
    const guest = await peer.origin.place('true', mounting(peer, peer.server.addTree([entryAt(''), UNSENT])));
    await peer.origin.expectEnd(guest, 'setup-failed');
  }),

  tested('TRACE-9', 'report accesses under the paths that files had at the start', async (peer) => {
    const entries = [fileAt(peer, '/a', ''), entryAt('/in'), fileAt(peer, '/in/b', '')];
    const script = `cd ${PATH}; ln -s a link; cat link; mv in moved; (cd moved; echo >>b; cat c); ls`;
    const { trace } = await readTrace(peer, await peer.origin.complete(script, traced(peer, ...entries)));
    for (const access of ['read /a', 'removed /in', 'appended /in/b', 'missed /in/c', 'listed '])
      must(hasAccess(trace, access), `its trace lacks "${access.replace(' ', ` ${PATH}`)}"`);
  }),

  tested('TRACE-10', 'report side effects', async (peer) => {
    const script = `touch ${PATH}/a; chown ${ACCOUNT.uid + 1} ${PATH}/a; true`;
    const { trace } = await readTrace(peer, await peer.origin.complete(script, traced(peer)));
    const isReported = trace.sideEffects.some(({ kind }) => kind === 'system-call');
    must(isReported, 'it did not report that the task tried to give a file away');
  }),

  tested('TRACE-11', 'mark a trace that lacks an access as incomplete', async (peer) => {
    const script = `cat "${PATH}/$(printf '\\377')"; true`;
    const { trace } = await readTrace(peer, await peer.origin.complete(script, traced(peer)));
    must(trace.incomplete, 'its trace is complete, though it cannot name a path that the task missed');
  }),

  recommended('TRACE-12', 'stop a task soon after it reads an unsent file'),
];
