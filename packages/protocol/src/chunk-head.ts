import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { ChunkSchema, FileReplySchema } from './gen/intertie/v1/files_pb.ts';

/** The bytes before a chunk's data in a FileReply. Sending them apart avoids the codec's two copies of the data. */
export function chunkHead(dataBytes: number): Uint8Array {
  const head = (field: number, bytes: number): BinaryWriter =>
    new BinaryWriter().tag(field, WireType.LengthDelimited).uint32(bytes);
  const inner = head(ChunkSchema.field.data.number, dataBytes).finish();
  return head(FileReplySchema.field.chunk.number, inner.length + dataBytes)
    .raw(inner)
    .finish();
}
