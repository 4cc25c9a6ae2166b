export { Client, type SubmitOptions } from './client.ts';
export * from './constants.ts';
export { type AnyEndpoint, type Endpoint, endpointOf, isLoopback, urlProblem } from './endpoint.ts';
export { ApiError, UnreachableError } from './errors.ts';
export * from './schemas/index.ts';
