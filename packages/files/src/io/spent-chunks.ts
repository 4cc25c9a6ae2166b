// The bytes of spent buffers bring on V8's full collections, but not its cheap ones. Left to itself it
// marks the whole heap for every few megabytes that pass, which costs five times as much as the transfer.
import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const COLLECT_EVERY_BYTES = 2 ** 22;
/** Room for the copies that framing and encryption make, and for chunks that wait for the disk. */
const ROOM = { bytes: 2 ** 26, forMs: 1_000 };

type Collect = (options: { type: 'minor' }) => void;

let collect: Collect | undefined;
let uncollectedBytes = 0;
let roomTimer: NodeJS.Timeout | undefined;

/** Call this for each chunk of a large file that has been read or written, and is done with. */
export function noteSpent(bytes: number): void {
  uncollectedBytes += bytes;
  if (uncollectedBytes < COLLECT_EVERY_BYTES) return;
  uncollectedBytes = 0;
  keepRoom();
  collect ??= exposeCollector();
  collect({ type: 'minor' });
}

function exposeCollector(): Collect {
  setFlagsFromString('--expose-gc');
  // Or the buffers would still count until another thread had freed them.
  setFlagsFromString('--no-concurrent-array-buffer-sweeping');
  return runInNewContext('gc');
}

/** Puts off the next full collection, for as long as chunks keep coming. */
function keepRoom(): void {
  if (roomTimer) {
    roomTimer.refresh();
    return;
  }
  setHeapGrowth(Math.ceil((100 * ROOM.bytes) / getHeapStatistics().used_heap_size));
  roomTimer = setTimeout(() => {
    roomTimer = undefined;
    setHeapGrowth(0);
  }, ROOM.forMs).unref();
}

/** With 0, V8 chooses. */
function setHeapGrowth(percent: number): void {
  setFlagsFromString(`--heap-growing-percent=${percent}`);
}
