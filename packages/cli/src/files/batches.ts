import { BULK } from '@intertie/api';

/** So that one batch travels while another is read or written. */
export const BATCHES_AT_ONCE = 2;

/** Small files in batches that each fit one request, and the others apart. */
export function bySize<File>(
  files: readonly File[],
  bytesOf: (file: File) => number,
): { batches: File[][]; large: File[] } {
  const small = files.filter((file) => bytesOf(file) <= BULK.fileBytes);
  const batches = Array.from({ length: Math.ceil(small.length / BULK.files) }, (_, at) =>
    small.slice(at * BULK.files, (at + 1) * BULK.files),
  );
  return { batches, large: files.filter((file) => bytesOf(file) > BULK.fileBytes) };
}
