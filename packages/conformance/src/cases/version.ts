import { codecs, featureTag, PROTOCOLS } from '@intertie/protocol';
import { type Requirement, tested } from '../requirement.ts';
import { given, must } from '../verdict.ts';
import { framed } from '../wire/frames.ts';
import { replaceBytes, UNKNOWN_FIELD } from '../wire/tampering.ts';

/** Encodes AttemptStatus.declined: the tag of field 6, a length of 2, the tag of its field 1, and the reason. */
const declinedFor = (reason: number): Uint8Array => Uint8Array.of(0x32, 2, 0x08, reason);

export const VERSION: Requirement[] = [
  tested('VERSION-1', 'ignore fields that it does not know', async ({ link }) => {
    const probe = link.probe();
    // A probe is one field, with a length of one byte, so this puts a field inside it and another after it.
    const [tag = 0, length = 0, ...inner] = probe.bytes;
    const bytes = [tag, length + UNKNOWN_FIELD.length, ...inner, ...UNKNOWN_FIELD, ...UNKNOWN_FIELD];
    link.write(framed(Uint8Array.from(bytes)));
    await link.expectAnswer('a message with unknown fields', probe);
  }),

  tested('VERSION-2', 'skip a hand-off message of a kind that it does not know', async ({ link }) => {
    link.write(framed(UNKNOWN_FIELD));
    await link.sync('a message of an unknown kind');
  }),

  tested('VERSION-3', 'read an unknown enum value as unspecified', async ({ link, host, ids }) => {
    const report = host.reportOf(ids.attempt(), { kind: 'declined', reason: 'busy' });
    link.write(framed(replaceBytes(codecs.peerMessage.encode(report), declinedFor(1), declinedFor(127))));
    await link.sync('a refusal with an unknown reason');
  }),

  tested('VERSION-4', 'refuse a version that it does not speak, and go on', async ({ node, link }) => {
    for (const known of [PROTOCOLS.handoff, PROTOCOLS.files, PROTOCOLS.join]) {
      const protocol = known.replace(/[\d.]+$/, '999.0.0');
      const stream = await node.openStream(protocol).catch((error) => {
        if (error.name !== 'UnsupportedProtocolError') throw error;
      });
      stream?.abort(new Error('unwanted'));
      must(!stream, `it agreed to speak ${protocol}`);
    }
    await link.sync('a request for another version');
  }),

  tested(
    'VERSION-5',
    'decline a task that requires a feature which it does not advertise',
    async ({ origin }) => {
      const needs = { cpus: 1, memoryBytes: 0, gpus: 0, tags: [featureTag('of-no-version')] };
      const answer = await given(origin.offer(origin.draft('true', { work: { needs } })));
      must(answer.kind === 'declined', 'it took a task that requires a feature which nobody has');
    },
  ),
];
