import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { ChunkSchema, FileReplySchema } from './gen/intertie/v1/files_pb.ts';

/** What stands before a chunk's bytes in its FileReply. With it they can be sent as they lie, where the codec copies them twice. */
export function chunkHead(dataBytes: number): Uint8Array {
  const head = (field: number, bytes: number): BinaryWriter =>
    new BinaryWriter().tag(field, WireType.LengthDelimited).uint32(bytes);
  const inner = head(ChunkSchema.field.data.number, dataBytes).finish();
  return head(FileReplySchema.field.chunk.number, inner.length + dataBytes)
    .raw(inner)
    .finish();
}
