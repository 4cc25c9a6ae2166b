// Finds the root file system in a file of the Singularity Image Format. Its numbers are little-endian.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { UserError } from '@intertie/common';
import { uint64 } from './squashfs-blocks.ts';

const HEADER = { bytes: 128, magic: 32, descriptorsAt: 96, descriptorsBytes: 104 };
const DESCRIPTOR = {
  bytes: 585,
  type: 0,
  isUsed: 4,
  offset: 17,
  size: 25,
  fileSystem: 201,
  role: 205,
  arch: 209,
};
const MAX_DESCRIPTORS = 1024;

const PARTITION = 0x4004;
const OCI_INDEX = 0x400a;
const SQUASHFS = 1;
const EXT3 = 2;
const ROLES = { primary: 2, overlay: 4 };

/** The format numbers these from 1, and the names are Go's. */
const ARCHITECTURES = '386 amd64 arm arm64 ppc64 ppc64le mips mipsle mips64 mips64le s390x riscv64'.split(
  ' ',
);

export interface RootPartition {
  offset: number;
  architecture: string | undefined;
}

/** Returns undefined if the file is not a .sif. */
export function findRootPartition(path: string): RootPartition | undefined {
  const fd = openSync(path, 'r');
  try {
    return rootPartitionOf(fd);
  } finally {
    closeSync(fd);
  }
}

function rootPartitionOf(fd: number): RootPartition | undefined {
  const { size } = fstatSync(fd);
  const cutShort = new UserError('The file is cut short. Copy, pull or build it again.');
  const read = (offset: number, bytes: number): Buffer => {
    if (offset + bytes > size) throw cutShort;
    const part = Buffer.alloc(bytes);
    readSync(fd, part, 0, bytes, offset);
    return part;
  };

  if (size < HEADER.bytes) return undefined;
  const header = read(0, HEADER.bytes);
  if (!header.toString('latin1', HEADER.magic).startsWith('SIF_MAGIC')) return undefined;
  const count = Math.min(MAX_DESCRIPTORS, uint64(header, HEADER.descriptorsBytes) / DESCRIPTOR.bytes);
  const descriptors = Array.from({ length: count }, (_, index) =>
    read(uint64(header, HEADER.descriptorsAt) + index * DESCRIPTOR.bytes, DESCRIPTOR.bytes),
  ).filter((each) => each[DESCRIPTOR.isUsed]);
  const ofType = (type: number): Buffer[] =>
    descriptors.filter((each) => each.readInt32LE(DESCRIPTOR.type) === type);
  const partition = (role: number): Buffer | undefined =>
    ofType(PARTITION).find((each) => each.readInt32LE(DESCRIPTOR.role) === role);

  const rebuild = 'Make a plain one with apptainer build';
  const root = partition(ROLES.primary);
  if (!root && ofType(OCI_INDEX).length > 0)
    throw new UserError(
      "It is in the format of Singularity's OCI mode. Give the image that it was pulled from.",
    );
  if (!root) throw new UserError(`It holds no root file system. ${rebuild}.`);
  if (partition(ROLES.overlay))
    throw new UserError(`It has a writable overlay, whose files would be lost. ${rebuild}.`);
  const fileSystem = root.readInt32LE(DESCRIPTOR.fileSystem);
  if (fileSystem === EXT3) throw new UserError(`Its file system is ext3, and not squashfs. ${rebuild}.`);
  if (fileSystem !== SQUASHFS)
    throw new UserError(`It is encrypted, and other sites could read what is sent to them. ${rebuild}.`);
  const offset = uint64(root, DESCRIPTOR.offset);
  if (offset + uint64(root, DESCRIPTOR.size) > size) throw cutShort;
  const code = Number(root.toString('latin1', DESCRIPTOR.arch, DESCRIPTOR.arch + 2));
  return { offset, architecture: ARCHITECTURES[code - 1] };
}
