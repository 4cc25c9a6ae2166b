export { Client } from './client.ts';
export * from './replies.ts';
export * from './requests.ts';
export { daemonPid, endpointOf, SITE_FILES } from './site-files.ts';
export { decodeText } from './text.ts';
export { ApiError, type Endpoint, UnreachableError } from './transport.ts';
export { DURATION_FORMS, formatDuration, formatSize, parseDuration, parseSize, SIZE_FORMS } from './units.ts';
export { UserError } from './user-error.ts';
