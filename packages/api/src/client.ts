import { EventCalls } from './calls/events.ts';

/**
 * A gateway's HTTP API. Calls throw ApiError when refused, UnreachableError when not answered, and
 * UserError when the address or its certificate is not fit to be sent a token.
 */
export class Client extends EventCalls {}
