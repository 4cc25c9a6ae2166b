// Reads what the dynamic loader reads of an ELF file: its program headers and the tables that they point to.
// The layouts are those of elf(5), and the note on instruction sets is that of the x86-64 psABI.
import { closeSync, constants, openSync, readSync } from 'node:fs';

/** What a program or a shared library asks of the machine that runs it. */
export interface Elf {
  /** The architecture as Node names it, such as "x64" or "arm64". */
  arch: string;
  /** The path of the dynamic loader. Libraries and static programs name none. */
  loader?: string;
  /** The shared libraries that it needs, such as "libc.so.6". */
  libraries: string[];
  /** Where the loader looks for them first. `$ORIGIN` is left as it is. */
  runPaths: string[];
  /** The symbol versions without which the loader refuses it, such as "GLIBC_2.34". */
  symbolVersions: string[];
  /** The instruction set level that it declares, such as "x86-64-v3". Few programs declare one. */
  cpuLevel?: string;
}

const MAGIC = Buffer.from('\x7fELF\x02\x01', 'latin1');
const HEADER_BYTES = 64;
const SEGMENT_BYTES = 56;
/** No table that is read here comes near this size, so a damaged file cannot make us read much. */
const MAX_TABLE_BYTES = 64 * 1024;
const MAX_TEXT_BYTES = 4096;
const MAX_NAMES = 1024;

const ARCHITECTURES: Record<number, string> = { 21: 'ppc64', 62: 'x64', 183: 'arm64', 243: 'riscv64' };
const FILE_TYPE = { executable: 2, shared: 3 };
const SEGMENT = { load: 1, dynamic: 2, loader: 3, note: 4 };
const DYNAMIC = { end: 0, needed: 1, strings: 5, rpath: 15, runpath: 29, versionNeeds: 0x6ffffffe };
const WEAK_VERSION = 2;
const PROPERTY_NOTE = 5;
const X86_ISA_NEEDED = 0xc0008002;

interface Segment {
  type: number;
  offset: number;
  address: number;
  bytes: number;
  alignment: number;
}

/** Returns undefined for anything but a sound 64-bit, little-endian program or library. Throws if it cannot be read. */
export function readElf(path: string): Elf | undefined {
  // Opening a named pipe would otherwise wait for a writer.
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    return parseElf((offset, bytes) => {
      const buffer = Buffer.allocUnsafe(bytes);
      return buffer.subarray(0, readSync(descriptor, buffer, 0, bytes, offset));
    });
  } finally {
    closeSync(descriptor);
  }
}

/** Gives the bytes at an offset, or fewer at the end of the file. */
type Read = (offset: number, bytes: number) => Buffer;

export function parseElf(read: Read): Elf | undefined {
  const header = read(0, HEADER_BYTES);
  if (!header.subarray(0, MAGIC.length).equals(MAGIC)) return undefined;
  try {
    const arch = ARCHITECTURES[header.readUInt16LE(18)];
    if (!arch || !Object.values(FILE_TYPE).includes(header.readUInt16LE(16))) return undefined;
    const file = new ElfFile(read, header);
    return {
      arch,
      loader: file.loader(),
      libraries: file.namesOf(DYNAMIC.needed),
      runPaths: file.runPaths(),
      symbolVersions: file.symbolVersions(),
      cpuLevel: arch === 'x64' ? file.x86Level() : undefined,
    };
  } catch (error) {
    // An offset points outside the file or its table.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

function uint64(buffer: Buffer, at: number): number {
  return Number(buffer.readBigUInt64LE(at));
}

function aligned(bytes: number, alignment: number): number {
  return Math.ceil(bytes / alignment) * alignment;
}

class ElfFile {
  readonly #segments: Segment[];
  readonly #dynamic: { tag: number; value: number }[] = [];

  constructor(
    private readonly read: Read,
    header: Buffer,
  ) {
    const length = header.readUInt16LE(56);
    const table = this.#table({ offset: uint64(header, 32), bytes: length * SEGMENT_BYTES });
    this.#segments = Array.from({ length }, (_, index) => {
      const entry = table.subarray(index * SEGMENT_BYTES);
      return {
        type: entry.readUInt32LE(0),
        offset: uint64(entry, 8),
        address: uint64(entry, 16),
        bytes: uint64(entry, 32),
        alignment: uint64(entry, 48),
      };
    });
    const dynamic = this.#table(this.#segment(SEGMENT.dynamic) ?? { offset: 0, bytes: 0 });
    for (let at = 0; at < dynamic.length && uint64(dynamic, at) !== DYNAMIC.end; at += 16)
      this.#dynamic.push({ tag: uint64(dynamic, at), value: uint64(dynamic, at + 8) });
  }

  loader(): string | undefined {
    const segment = this.#segment(SEGMENT.loader);
    return segment?.bytes ? this.#text(segment.offset) : undefined;
  }

  namesOf(tag: number): string[] {
    return this.#dynamic.filter((entry) => entry.tag === tag).map(({ value }) => this.#name(value));
  }

  /** The loader ignores the older `DT_RPATH` if there is a `DT_RUNPATH`. */
  runPaths(): string[] {
    const [paths] = [...this.namesOf(DYNAMIC.runpath), ...this.namesOf(DYNAMIC.rpath)];
    return paths?.split(':').filter(Boolean) ?? [];
  }

  /** The table is a linked list of libraries, each with a linked list of versions. */
  symbolVersions(): string[] {
    const offset = this.#offsetOf(DYNAMIC.versionNeeds);
    if (offset === undefined) return [];
    const table = this.#table({ offset, bytes: MAX_TABLE_BYTES });
    const names = new Set<number>();
    for (let library = 0, next = 1; next > 0; library += next) {
      let version = library + table.readUInt32LE(library + 8);
      for (let left = Math.min(table.readUInt16LE(library + 2), MAX_NAMES); left > 0; left--) {
        if (!(table.readUInt16LE(version + 4) & WEAK_VERSION)) names.add(table.readUInt32LE(version + 8));
        version += table.readUInt32LE(version + 12);
      }
      next = names.size < MAX_NAMES ? table.readUInt32LE(library + 12) : 0;
    }
    return [...new Set([...names].map((name) => this.#name(name)))];
  }

  /** The property has one bit for each level. */
  x86Level(): string | undefined {
    const properties = this.#propertyNote() ?? Buffer.alloc(0);
    for (let at = 0; at < properties.length; at += 8 + aligned(properties.readUInt32LE(at + 4), 8)) {
      if (properties.readUInt32LE(at) !== X86_ISA_NEEDED) continue;
      const level = 32 - Math.clz32(properties.readUInt32LE(at + 8));
      return level > 0 ? `x86-64-v${level}` : undefined;
    }
    return undefined;
  }

  #propertyNote(): Buffer | undefined {
    // The psABI aligns this note to 8 bytes, which gives it a segment apart from the other notes.
    const segment = this.#segments.find(({ type, alignment }) => type === SEGMENT.note && alignment === 8);
    const notes = this.#table(segment ?? { offset: 0, bytes: 0 });
    for (let at = 0; at < notes.length; ) {
      const start = at + aligned(12 + notes.readUInt32LE(at), 8);
      const bytes = notes.readUInt32LE(at + 4);
      const isGnu = notes.toString('latin1', at + 12, start) === 'GNU\0';
      if (isGnu && notes.readUInt32LE(at + 8) === PROPERTY_NOTE) return notes.subarray(start, start + bytes);
      at = start + aligned(bytes, 8);
    }
    return undefined;
  }

  #segment(type: number): Segment | undefined {
    return this.#segments.find((segment) => segment.type === type);
  }

  /** The dynamic section names tables by their address in memory. */
  #offsetOf(tag: number): number | undefined {
    const at = this.#dynamic.find((entry) => entry.tag === tag)?.value;
    if (at === undefined) return undefined;
    const segment = this.#segments.find(
      ({ type, address, bytes }) => type === SEGMENT.load && address <= at && at < address + bytes,
    );
    return segment && segment.offset + at - segment.address;
  }

  #name(index: number): string {
    const strings = this.#offsetOf(DYNAMIC.strings);
    if (strings === undefined) throw new RangeError('The file has no table of names.');
    return this.#text(strings + index);
  }

  #text(offset: number): string {
    const bytes = this.#table({ offset, bytes: MAX_TEXT_BYTES });
    const end = bytes.indexOf(0);
    if (end < 0) throw new RangeError('A name has no end.');
    return bytes.toString('utf8', 0, end);
  }

  #table({ offset, bytes }: Pick<Segment, 'offset' | 'bytes'>): Buffer {
    if (!Number.isSafeInteger(offset + bytes)) throw new RangeError('A table lies outside any file.');
    return this.read(offset, Math.min(bytes, MAX_TABLE_BYTES));
  }
}
