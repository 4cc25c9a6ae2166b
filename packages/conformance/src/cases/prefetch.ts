import type { FileSet, Prefetched } from '@intertie/protocol';
import type { Peer } from '../peer.ts';
import { type Requirement, recommended, tested, unobservable } from '../requirement.ts';
import { assume, must } from '../verdict.ts';
import { nonce } from '../wire/tampering.ts';
import { assumeFeature } from './task.ts';

async function ask(peer: Peer, inputs: FileSet, checkOnly: boolean): Promise<Prefetched['answer']> {
  assumeFeature(peer, 'prefetch');
  const id = peer.ids.attempt();
  peer.link.send({ kind: 'prefetch', requests: [{ id, inputs, trees: [], checkOnly }] });
  const { answer } = await peer.wait.expect('an answer to the prefetch', () =>
    peer.transcript.ofKind('prefetched').find((each) => each.id.serial === id.serial),
  );
  assume(answer.kind !== 'declined', 'it declined the prefetch');
  return answer;
}

async function expectMissing(peer: Peer, inputs: FileSet, checkOnly: boolean, bytes: number): Promise<void> {
  const answer = await ask(peer, inputs, checkOnly);
  const said =
    answer.kind === 'done' ? answer.sets.map(({ missingBytes }) => missingBytes).join() : answer.kind;
  must(said === String(bytes), `it answered "${said}", where it lacked ${bytes} bytes`);
}

export const PREFETCH: Requirement[] = [
  tested('PREFETCH-1', 'say how many bytes of a set it lacks, and fetch them when asked', async (peer) => {
    const [kept, added] = [nonce(), nonce()];
    const first = peer.server.addSet({ kept });
    // The second check shows that the first fetched no file.
    for (const checkOnly of [true, true, false])
      await expectMissing(peer, first, checkOnly, checkOnly ? first.bytes : 0);
    await expectMissing(peer, peer.server.addSet({ kept, added }), true, added.length);
  }),

  tested('PREFETCH-2', 'fail a prefetch whose files do not match their hashes', async (peer) => {
    const text = nonce();
    const inputs = peer.server.addSet({ text });
    peer.server.corrupt(text);
    const { kind } = await ask(peer, inputs, false);
    must(kind === 'failed', `it answered "${kind}"`);
  }),

  unobservable('PREFETCH-3', "count no other supplier's files as held", 'it takes a third party'),
  recommended('PREFETCH-4', 'count a prefetch against its quotas, and keep its files while it lasts'),
  recommended('PREFETCH-5', 'prefetch only to a host that has the feature and may run the job'),
];
