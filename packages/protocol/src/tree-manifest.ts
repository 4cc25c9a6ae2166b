// The manifest of a large image takes seconds to decode, and hundreds of megabytes once decoded, so it is read in batches.
import { BinaryReader } from '@bufbuild/protobuf/wire';
import { MalformedError, messageCodec } from './codec.ts';
import { ManifestSchema } from './gen/intertie/v1/files_pb.ts';
import { LIMITS } from './limits.ts';
import { TreeRules, treeProblem } from './manifest-rules.ts';
import { type ManifestEntry, manifestPart } from './messages/files.ts';

const ENTRIES_PER_BATCH = 256;
const part = messageCodec(ManifestSchema, manifestPart, LIMITS.manifestBytes, ENTRIES_PER_BATCH);

/** Checks each entry alone. Any run of a protobuf message's fields is such a message too. */
export function* entryBatchesOf(manifest: Uint8Array): Generator<ManifestEntry[]> {
  const reader = new BinaryReader(manifest);
  while (reader.pos < reader.len) {
    const start = reader.pos;
    try {
      for (let fields = 0; fields < ENTRIES_PER_BATCH && reader.pos < reader.len; fields++) {
        const [number, wireType] = reader.tag();
        reader.skip(wireType, number);
      }
    } catch (cause) {
      throw new MalformedError('Manifest is not protobuf', { cause });
    }
    yield part.decode(manifest.subarray(start, reader.pos)).entries;
  }
}

/**
 * Refuses what `codecs.treeManifest` refuses, but may do so only after the last batch. While it checks hard links it
 * yields empty batches, so that the caller can let other work run.
 */
export function* checkedTreeBatchesOf(manifest: Uint8Array): Generator<ManifestEntry[]> {
  const rules = new TreeRules();
  for (const entries of entryBatchesOf(manifest)) {
    refuseIf(rules.add(entries));
    yield entries;
  }
  for (const entries of entryBatchesOf(manifest)) {
    if (!rules.hasUncheckedHardLinks) break;
    refuseIf(rules.checkHardLinks(entries));
    yield [];
  }
  refuseIf(rules.finish());
}

/** Gives the same bytes as `codecs.treeManifest`, with a fraction of the memory. */
export function encodeTreeInParts(sorted: readonly ManifestEntry[]): Uint8Array[] {
  const parts: Uint8Array[] = [];
  for (let at = 0; at < sorted.length; at += ENTRIES_PER_BATCH)
    parts.push(part.encode({ entries: sorted.slice(at, at + ENTRIES_PER_BATCH) }));
  refuseIf(treeProblem(sorted));
  const bytes = parts.reduce((sum, { length }) => sum + length, 0);
  if (bytes > LIMITS.manifestBytes)
    refuseIf(`it has ${bytes} bytes, and the limit is ${LIMITS.manifestBytes}`);
  return parts;
}

function refuseIf(problem: string | undefined): void {
  if (problem) throw new MalformedError(`invalid Manifest: ${problem}`);
}
