import { BULK } from '@intertie/api';
import { chunk, partition } from 'es-toolkit';

/** So that one batch travels while another is read or written. */
export const BATCHES_AT_ONCE = 2;

/** Small files in batches that each fit one request, and the others apart. */
export function splitBySize<File>(
  files: readonly File[],
  bytesOf: (file: File) => number,
): { batches: File[][]; large: File[] } {
  const [small, large] = partition(files, (file) => bytesOf(file) <= BULK.fileBytes);
  return { batches: chunk(small, BULK.files), large };
}
