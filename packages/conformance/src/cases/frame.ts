import { codecs, LIMITS } from '@intertie/protocol';
import * as varint from 'uint8-varint';
import type { Peer } from '../peer.ts';
import { advised, type Requirement, reviewed, tested } from '../requirement.ts';
import { given, must, needs } from '../verdict.ts';
import { framed } from '../wire/frames.ts';
import { NOT_PROTOBUF, replaced } from '../wire/tampering.ts';

/** A good message follows the bad one, so a gateway that reads on gives itself away at once. */
async function resetsHandOff({ link, wait }: Peer, what: string, bytes: Uint8Array): Promise<void> {
  await given(link.bringUp());
  const probe = link.probe();
  link.write(Buffer.concat([bytes, framed(probe.bytes)]));
  await wait.expect(`a reset of the hand-off stream after ${what}`, () => !link.isOpen || probe.isAnswered());
  must(!probe.isAnswered(), `it read on after ${what}`);
}

async function resetsFiles({ files, wait }: Peer, what: string, bytes: Uint8Array): Promise<void> {
  const { frames, replies } = await files.open();
  frames.write(bytes);
  await wait.expect(`a reset of the file stream after ${what}`, () => !frames.isOpen || replies[0]);
  must(replies.length === 0, `it answered ${what} on a file stream`);
}

export const FRAME: Requirement[] = [
  reviewed('FRAME-1', 'send only well-formed frames', ({ transcript }) => {
    must(!transcript.malformed, `it sent this on ${transcript.malformed}`);
    needs(transcript.end > 0, 'it sent nothing');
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
    await resetsHandOff(peer, what, varint.encode(codecs.peerMessage.maxBytes + 1));
    await resetsFiles(peer, what, varint.encode(codecs.fileRequest.maxBytes + 1));
  }),

  tested('FRAME-4', 'reset a stream on a frame that is not protobuf', async (peer) => {
    const what = 'a frame that is not protobuf';
    await resetsHandOff(peer, what, framed(NOT_PROTOBUF));
    await resetsFiles(peer, what, framed(NOT_PROTOBUF));
  }),

  tested('FRAME-5', 'reset a stream on a message that breaks a rule or a limit', async (peer) => {
    const { origin, numbering, transcript, link } = peer;
    const guest = origin.draft('true', { work: { outputs: ['up/out'] }, task: { committed: false } });
    const escaping = replaced(codecs.peerMessage.encode(guest.offer), 'up/out', '../out');
    await resetsHandOff(peer, 'an offer whose output is "../out"', framed(escaping));

    // Protobuf reads two messages, one after the other, as one with the entries of both.
    const lists = [LIMITS.attemptsPerMessage, 1].map((length) =>
      codecs.peerMessage.encode({ kind: 'release', attempts: Array(length).fill(numbering.attempt()) }),
    );
    await resetsHandOff(peer, 'a list with one attempt too many', framed(Buffer.concat(lists)));
    await given(link.bringUp().then(() => link.sync()));
    must(transcript.statesOf(guest.attempt).length === 0, 'it answered an offer whose output is "../out"');
  }),

  tested('FRAME-6', 'not cut a member off for one bad frame', async (peer) => {
    await given(resetsHandOff(peer, 'a frame that is not protobuf', framed(NOT_PROTOBUF)));
    await peer.link.bringUp();
    await peer.link.sync('a good message on a new stream');
  }),

  advised('FRAME-7', 'stay within the rates, and keep reading'),
];
