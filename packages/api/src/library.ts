// This file lists what `import ... from 'intertie'` provides.

// UserError is imported by path, because the published types cannot name a workspace package.
export { UserError } from '../../common/src/user-error.ts';
export { Client, type SubmitOptions } from './client.ts';
export type { Page } from './constants.ts';
export { type Endpoint, endpointOf } from './endpoint.ts';
export { ApiError, UnreachableError } from './errors.ts';
export type * from './schemas/index.ts';
