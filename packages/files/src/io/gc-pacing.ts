// A large file passes through thousands of buffers that libp2p and Node allocate outside the JavaScript heap. V8 counts
// them towards its next full collection, but starts a cheap young-generation collection only when the heap itself fills.
// Left alone, it marks the whole heap after every 9 MB of a file, which doubles the CPU time of a transfer.

/** A filler is a throwaway array. With this many slots it takes 64 KiB, which fits in the young generation. */
const FILLER_SLOTS = 2 ** 13;
/** At this rate, fillers use up a young generation of 16 MiB after about 4 MiB of a file. */
const FILE_BYTES_PER_FILLER = 2 ** 14;

/** Storing the filler keeps the compiler from optimising it away. */
const latest: { filler?: unknown[] } = {};

/** Call this for each chunk. It allocates short-lived arrays in proportion, so that cheap collections free the buffers. */
export function paceGarbageCollection(chunkBytes: number): void {
  for (let left = chunkBytes; left >= FILE_BYTES_PER_FILLER; left -= FILE_BYTES_PER_FILLER)
    latest.filler = new Array(FILLER_SLOTS);
}
