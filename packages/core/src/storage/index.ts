export { COUNTERS_KEY } from '../driver/context.ts';
export { excessBytes, type SpoolUse } from './quota.ts';
export { LOST_IN_RESTORE, Restoration, type RestorationReport } from './restoration.ts';
export { absenceOf, type KeepReason, reasonToKeep, Takers, type WholeJob } from './retention.ts';
export { MAX_CLAIMS_PER_USER } from './uploads.ts';
