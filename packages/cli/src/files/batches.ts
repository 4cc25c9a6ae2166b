import { BULK } from '@intertie/api';
import { chunk, partition } from 'es-toolkit';

/** Two batches run at once, so that one is on the network while the other is being read or written. */
export const BATCHES_AT_ONCE = 2;

/** Groups small files into batches that each fit one request. Large files travel one by one. */
export function splitBySize<File>(
  files: readonly File[],
  bytesOf: (file: File) => number,
): { batches: File[][]; large: File[] } {
  const [small, large] = partition(files, (file) => bytesOf(file) <= BULK.fileBytes);
  return { batches: chunk(small, BULK.files), large };
}
