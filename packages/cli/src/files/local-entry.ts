import type { BigIntStats } from 'node:fs';
import { microsecondsOf } from '@intertie/common';
import { type FileVersion, versionOf } from './file-version.ts';

interface Metadata {
  mode?: number;
  mtimeUs?: number;
}

export interface LocalFile extends Metadata {
  kind: 'file';
  path: string;
  bytes: number;
  executable: boolean;
  /** The real path to read the file from, or the file's content. */
  source: string | Uint8Array;
  version?: FileVersion;
}

export type DiskFile = LocalFile & { source: string };

export interface LocalLink extends Metadata {
  kind: 'link';
  path: string;
  target: string;
}

export type LocalEntry = LocalFile | LocalLink | (Metadata & { kind: 'directory'; path: string });

export function isDiskFile(entry: LocalEntry): entry is DiskFile {
  return entry.kind === 'file' && typeof entry.source === 'string';
}

export function metadataOf({ mode, mtimeNs }: BigIntStats): Metadata {
  return { mode: Number(mode) & 0o777, mtimeUs: microsecondsOf(mtimeNs) };
}

export function localFile(path: string, source: string, stats: BigIntStats): DiskFile {
  const [bytes, executable] = [Number(stats.size), (stats.mode & 0o100n) !== 0n];
  const { mode, mtimeUs } = metadataOf(stats);
  return { kind: 'file', path, source, bytes, executable, mode, mtimeUs, version: versionOf(source, stats) };
}
