export { BULK } from './bulk.ts';
export type { SubmitOptions } from './calls/jobs.ts';
export { Client } from './client.ts';
export { escapeControls } from './controls.ts';
export { type Endpoint, isLoopback, urlProblem } from './endpoint.ts';
export { ApiError, UnreachableError } from './errors.ts';
export { fileTimeOf, microsecondsOf } from './file-times.ts';
export { quoted } from './input/shell.ts';
export { decodeText, encodingOf } from './input/text.ts';
export { readToml, setting } from './input/toml.ts';
export {
  DURATION_FORMS,
  formatDuration,
  formatSize,
  parseDuration,
  parseSize,
  SIZE_FORMS,
} from './input/units.ts';
export { UserError } from './input/user-error.ts';
export { LANE_NAME, laneDirectoryOf } from './lane-process.ts';
export { allProcesses, type ProcessInfo, processInfo, readProc, wordsOf } from './processes.ts';
export * from './replies.ts';
export * from './requests.ts';
export * from './schemas/audit.ts';
export * from './schemas/common.ts';
export * from './schemas/dashboard.ts';
export * from './schemas/estimates.ts';
export * from './schemas/events.ts';
export * from './schemas/health.ts';
export * from './schemas/jobs.ts';
export * from './schemas/peers.ts';
export * from './schemas/site.ts';
export * from './schemas/storage.ts';
export * from './schemas/suspensions.ts';
export * from './schemas/tasks.ts';
export * from './schemas/users.ts';
export * from './schemas/workers.ts';
export { daemonPid, endpointOf, SITE_FILES } from './site-files.ts';
