export { Client } from './client.ts';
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
export * from './replies.ts';
export * from './requests.ts';
export * from './schemas/peers.ts';
export * from './schemas/site.ts';
export * from './schemas/storage.ts';
export { daemonPid, endpointOf, SITE_FILES } from './site-files.ts';
export { ApiError, type Endpoint, UnreachableError } from './transport.ts';
