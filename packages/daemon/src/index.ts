export { type BackupContents, checkBackup } from './backup/read.ts';
export { type Restored, restoreSite } from './backup/restore.ts';
export { backUpStoppedSite, saveBackup } from './backup/save.ts';
export { initSite, optionsProblem } from './config/init.ts';
export { type ConfigKey, describeConfig } from './config/keys.ts';
export { runDaemon } from './run.ts';
export { runWorker } from './worker/run.ts';
