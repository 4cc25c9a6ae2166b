export {
  cloneMode,
  errorCode,
  flush,
  HASH_CHARS,
  ifMissing,
  namesIn,
  removeTree,
  removeTrees,
  SMALL_FILE_BYTES,
  sizeOf,
} from './os/disk.ts';
export { fileTimeOf, microsecondsOf } from './os/file-times.ts';
export { machineMemoryBytes } from './os/machine-memory.ts';
export { THIS_PLATFORM } from './os/platform.ts';
export { allProcesses, argvOf, type ProcessInfo, processInfo, readProc } from './os/processes.ts';
export { replaceFile } from './os/replace-file.ts';
export { TASK_SHELL_NAME, taskShellDirectoryOf } from './os/task-shell.ts';
export { daemonPid, SITE_FILES } from './site-files.ts';
export { duration, entryOf, flag, listOf, size, timerDuration } from './text/config-fields.ts';
export { escapeControls } from './text/control-characters.ts';
export { decodeText, encodingOf } from './text/decode.ts';
export { quoted } from './text/shell.ts';
export { readToml, setting } from './text/toml.ts';
export {
  DURATION_FORMS,
  formatDuration,
  formatSize,
  parseDuration,
  parseSize,
  SIZE_FORMS,
} from './text/units.ts';
export { UserError } from './user-error.ts';
