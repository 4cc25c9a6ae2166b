import type { DescMessage } from '@bufbuild/protobuf';
import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';

/** The least that an item of a list takes on the wire. */
const MIN_ITEM_BYTES = 2;

function countItems(schema: DescMessage, bytes: Uint8Array, most: number): number {
  let count = 0;
  for (const reader = new BinaryReader(bytes); reader.pos < reader.len && count <= most; ) {
    const [number, wireType] = reader.tag();
    const field = schema.fields.find((each) => each.number === number);
    if (field?.fieldKind === 'list') count++;
    if (field?.message && wireType === WireType.LengthDelimited)
      count += countItems(field.message, reader.bytes(), most - count);
    else reader.skip(wireType, number);
  }
  return count;
}

/** Asked before decoding, since two bytes on the wire can become a few hundred in memory. Throws unless it is protobuf. */
export function hasMoreListItems(schema: DescMessage, bytes: Uint8Array, most: number): boolean {
  return bytes.length > most * MIN_ITEM_BYTES && countItems(schema, bytes, most) > most;
}
