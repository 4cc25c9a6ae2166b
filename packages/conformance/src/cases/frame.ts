import { codecs, LIMITS } from '@intertie/protocol';
import * as varint from 'uint8-varint';
import type { Peer } from '../peer.ts';
import { type Requirement, recommended, tested, testedLast } from '../requirement.ts';
import { assume, given, must } from '../verdict.ts';
import { framed } from '../wire/frames.ts';
import { NOT_PROTOBUF, replaceBytes } from '../wire/tampering.ts';

/** A good message follows the bad one, so that a gateway that goes on reading is caught at once. */
async function expectHandOffReset({ link, wait }: Peer, what: string, bytes: Uint8Array): Promise<void> {
  await given(link.ensureUp());
  const probe = link.probe();
  link.write(Buffer.concat([bytes, framed(probe.bytes)]));
  await wait.expect(`a reset of the hand-off stream after ${what}`, () => !link.isOpen || probe.isAnswered());
  must(!probe.isAnswered(), `it read on after ${what}`);
}

async function expectFilesReset({ files, wait }: Peer, what: string, bytes: Uint8Array): Promise<void> {
  const { frames, replies } = await files.open();
  frames.write(bytes);
  await wait.expect(`a reset of the file stream after ${what}`, () => !frames.isOpen || replies[0]);
  must(replies.length === 0, `it answered ${what} on a file stream`);
}

export const FRAME: Requirement[] = [
  testedLast('FRAME-1', 'send only well-formed frames', ({ transcript }) => {
    must(!transcript.malformed, `it sent this on ${transcript.malformed}`);
    assume(transcript.end > 0, 'it sent nothing');
  }),

  tested('FRAME-2', 'read frames however they are split or run together', async ({ link, wait }) => {
    const [first, second, third] = [link.probe(), link.probe(), link.probe()];
    link.write(Buffer.concat([framed(first.bytes), framed(second.bytes)]));
    await link.expectAnswer('the first of two frames in one write', first);
    await link.expectAnswer('the second of two frames in one write', second);
    for (const byte of framed(third.bytes)) {
      link.write(Uint8Array.of(byte));
      await wait.pause(1);
    }
    await link.expectAnswer('a frame sent a byte at a time', third);
  }),

  tested('FRAME-3', 'reset a stream as soon as a length is over the limit', async (peer) => {
    const what = 'a length one byte over the limit';
    await expectHandOffReset(peer, what, varint.encode(codecs.peerMessage.maxBytes + 1));
    await expectFilesReset(peer, what, varint.encode(codecs.fileRequest.maxBytes + 1));
  }),

  tested('FRAME-4', 'reset a stream on a frame that is not protobuf', async (peer) => {
    const what = 'a frame that is not protobuf';
    await expectHandOffReset(peer, what, framed(NOT_PROTOBUF));
    await expectFilesReset(peer, what, framed(NOT_PROTOBUF));
  }),

  tested('FRAME-5', 'reset a stream on a message that breaks a rule or a limit', async (peer) => {
    const { origin, ids, transcript, link } = peer;
    const guest = origin.draft('true', { work: { outputs: ['up/out'] }, task: { committed: false } });
    const escaping = replaceBytes(codecs.peerMessage.encode(guest.offer), 'up/out', '../out');
    await expectHandOffReset(peer, 'an offer whose output is "../out"', framed(escaping));

    // Protobuf reads two messages, one after the other, as one with the entries of both.
    const lists = [LIMITS.attemptsPerMessage, 1].map((length) =>
      codecs.peerMessage.encode({ kind: 'release', attempts: Array(length).fill(ids.attempt()) }),
    );
    await expectHandOffReset(peer, 'a list with one attempt too many', framed(Buffer.concat(lists)));
    await given(link.ensureUp().then(() => link.sync()));
    must(transcript.statesOf(guest.attempt).length === 0, 'it answered an offer whose output is "../out"');
  }),

  tested('FRAME-6', 'not cut a member off for one bad frame', async (peer) => {
    await given(expectHandOffReset(peer, 'a frame that is not protobuf', framed(NOT_PROTOBUF)));
    await peer.link.ensureUp();
    await peer.link.sync('a good message on a new stream');
  }),

  recommended('FRAME-7', 'stay within the rates, and keep reading'),
];
