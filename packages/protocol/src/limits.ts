const KiB = 2 ** 10;
const MiB = 2 ** 20;
const DAY_MS = 86_400_000;

/** Every bound on what a peer or a user may send. docs/reference/limits.md lists those that users can meet. */
export const LIMITS = {
  // A job.
  tasksPerJob: 10_000_000,
  tasksWithOwnInputs: 200_000,
  ownInputFiles: 500_000,
  taskIndex: 2 ** 31 - 1,
  openJobs: 1_000_000,
  commandBytes: 128 * KiB - 1,
  commandWords: 10_000,
  envBytes: 128 * KiB - 1,
  envVariables: 1_000,
  outputPatterns: 100,
  cellsPerTask: 64,
  cellBytesPerTask: 8 * KiB,
  sheetBytes: 32 * MiB,
  sheetColumns: 16_384,
  tags: 256,
  retries: 100,
  cpus: 1_000_000,
  gpus: 1_024,
  ranks: 100_000,
  dependencies: 1_000,
  modules: 256,
  jobFileBytes: MiB,
  durationMs: 366 * DAY_MS,

  // Files.
  pathBytes: 2 * KiB,
  pathPartBytes: 255,
  filesPerSet: 200_000,
  mounts: 256,
  filesPerTree: 400_000,
  imageLayers: 1_000,
  imageBytes: 2 ** 38,
  /** A layer may unpack to `baseBytes`, plus `ratio` times its stored size. */
  layerGrowth: { baseBytes: 2 ** 31, ratio: 100 },
  manifestBytes: 64 * MiB,
  fileSetBytes: 2 ** 44,
  accessesPerTrace: 300_000,
  sideEffectsPerTrace: 20,
  chunkBytes: 256 * KiB,
  wantsPerRequest: 512,

  // Messages.
  peerMessageBytes: 4 * MiB,
  gossipBytes: 32 * KiB,
  joinBytes: 8 * KiB,
  listItemsPerMessage: 20_000,
  attemptsPerMessage: 500,
  prefetchRequests: 12,
  introductionsPerMessage: 200,
  detailChars: 500,
  nodeClasses: 16,
  gaps: 64,
  runtimeEstimates: 32,
  ratings: 128,
  addresses: 16,
  minLeaseMs: 1_000,

  // Peers.
  members: 2_000,
  candidates: 4_000,
  openInvitations: 1_000,
  guestsPerOrigin: 100_000,
  connectionsPerMember: 4,

  // A member that exceeds one of these is disconnected for a while.
  messageRate: { perSecond: 2_000, burst: 20_000 },
  attemptRate: { perSecond: 10_000, burst: 250_000 },
  byteRate: { perSecond: 4 * MiB, burst: 64 * MiB },
  offenceRate: { perSecond: 1 / 3, burst: 20 },
  unreadBytes: 16 * MiB,
  stallMs: 120_000,
  cutOffMs: { first: 10_000, most: 600_000 },

  // A site.
  users: 100_000,
  workers: 5_000,
} as const;
