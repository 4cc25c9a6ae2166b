// What `import ... from 'intertie'` gives.

// By its path, since the published types cannot name a workspace package.
export { UserError } from '../../common/src/user-error.ts';
export type { SubmitOptions } from './calls/jobs.ts';
export { Client } from './client.ts';
export type { Page } from './constants.ts';
export { type Endpoint, endpointOf } from './endpoint.ts';
export { ApiError, UnreachableError } from './errors.ts';
export type * from './schemas/audit.ts';
export type * from './schemas/dashboard.ts';
export type * from './schemas/estimates.ts';
export type * from './schemas/events.ts';
export type * from './schemas/jobs.ts';
export type * from './schemas/peers.ts';
export type {
  BlobInfo,
  FileEntry,
  JobRequest,
  JobsQuery,
  ModularRequest,
  RerunRequest,
} from './schemas/requests.ts';
export type * from './schemas/site.ts';
export type * from './schemas/storage.ts';
export type * from './schemas/suspensions.ts';
export type * from './schemas/tasks.ts';
export type * from './schemas/users.ts';
export type * from './schemas/workers.ts';
