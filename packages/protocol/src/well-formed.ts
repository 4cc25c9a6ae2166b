import { type DescField, type DescMessage, ScalarType } from '@bufbuild/protobuf';
import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';

function wireTypeOf({ message, scalar }: DescField): WireType {
  const { STRING, BYTES, DOUBLE, FIXED64, SFIXED64, FLOAT, FIXED32, SFIXED32 } = ScalarType;
  if (message || scalar === STRING || scalar === BYTES) return WireType.LengthDelimited;
  if (scalar === DOUBLE || scalar === FIXED64 || scalar === SFIXED64) return WireType.Bit64;
  if (scalar === FLOAT || scalar === FIXED32 || scalar === SFIXED32) return WireType.Bit32;
  return WireType.Varint;
}

/**
 * Throws unless each known field has the right wire type and ends within its message. protobuf-es checks neither, and
 * would decode such bytes differently from other implementations. The schema has no packed lists. Returns the total
 * number of items in all lists, and stops counting beyond `maxItems`.
 */
export function checkAndCountItems(schema: DescMessage, bytes: Uint8Array, maxItems: number): number {
  let items = 0;
  const reader = new BinaryReader(bytes);
  const walk = ({ fields }: DescMessage, end: number): void => {
    while (reader.pos < end && items <= maxItems) {
      const [number, wireType] = reader.tag();
      const field = fields.find((each) => each.number === number);
      if (field && wireType !== wireTypeOf(field)) throw new Error(`${field.name} has the wrong wire type`);
      if (field?.fieldKind === 'list') items++;
      if (field?.message) walk(field.message, reader.uint32() + reader.pos);
      else reader.skip(wireType, number);
    }
    if (reader.pos > end) throw new Error('a field runs past the end of its message');
  };
  walk(schema, bytes.length);
  return items;
}
