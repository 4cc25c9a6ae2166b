// This uses node:http, because loading fetch would add about 200 ms to the start of every command.
import { Agent, type ClientRequest, type IncomingMessage, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import type { TLSSocket } from 'node:tls';
import { UserError } from '@intertie/common';
import { type AnyEndpoint, urlProblem } from './endpoint.ts';
import { ApiError, UnreachableError } from './errors.ts';
import type { ErrorReply } from './schemas/common.ts';

export type Response = AsyncIterable<Uint8Array> & { headers: Record<string, string | string[] | undefined> };

export interface RequestOptions {
  body?: { json: unknown } | { bytes: number; content: AsyncIterable<Uint8Array> | Uint8Array[] };
  headers?: Record<string, string>;
  signal?: AbortSignal;
  /** How long the reply may pause, once it has begun. */
  silenceMs?: number;
}

/** A request with no body is answered at once, or after the wait that it names. A large submission can take minutes. */
const TIMEOUT_MS = { withoutBody: 30_000, withBody: 1_800_000 };
const KEEP_ALIVE = { keepAlive: true, timeout: 5_000 };

const plainAgent = new Agent(KEEP_ALIVE);
let secureAgent: Agent | undefined;

export async function send(
  endpoint: AnyEndpoint,
  method: string,
  path: string,
  { body, headers, signal, silenceMs }: RequestOptions = {},
): Promise<Response> {
  const { url, ca } = endpoint;
  const problem = urlProblem(url);
  if (problem) throw new UserError(`The gateway's address ${problem}.`);
  const token = typeof endpoint.token === 'function' ? await endpoint.token() : endpoint.token;
  const target = new URL(`${url.replace(/\/+$/, '')}/v1${path}`);
  const agent = await agentFor(target);
  const options = { method, headers: { ...headers, authorization: `Bearer ${token}` }, agent, ca, signal };

  const message = await new Promise<IncomingMessage>((resolve, reject) => {
    const outgoing = request(target, options, resolve);
    outgoing.on('error', (cause) => reject(tlsError(url, outgoing, cause) ?? unreachable(url, cause)));
    if (!body || 'json' in body) {
      const waitMs = Number(target.searchParams.get('waitMs'));
      const timeoutMs = body ? TIMEOUT_MS.withBody : TIMEOUT_MS.withoutBody + waitMs;
      const timer = setTimeout(() => outgoing.destroy(new Error('it is paused, or overloaded')), timeoutMs);
      for (const event of ['response', 'close']) outgoing.on(event, () => clearTimeout(timer));
    }
    if (!body) outgoing.end();
    else if ('json' in body)
      outgoing.setHeader('content-type', 'application/json').end(JSON.stringify(body.json));
    else {
      outgoing.setHeader('content-type', 'application/octet-stream').setHeader('content-length', body.bytes);
      pipeline(body.content, outgoing).catch(reject);
    }
  });
  if (silenceMs) message.setTimeout(silenceMs, () => message.destroy(new Error('it has fallen silent')));
  const response = { headers: message.headers, [Symbol.asyncIterator]: () => chunksOf(url, message) };
  const status = message.statusCode ?? 0;
  if (status < 300) return response;
  const reply = await readJson<Partial<ErrorReply>>(response);
  throw new ApiError(status, String(reply.error ?? `${url} answered with status ${status}.`));
}

export async function readJson<Reply>(response: Response): Promise<Reply> {
  const body = await text(response);
  try {
    return JSON.parse(body);
  } catch {
    throw new ApiError(502, 'What answered is not an Intertie gateway. Check its address.');
  }
}

/** TLS takes a while to load, and local commands never need it. */
async function agentFor({ protocol }: URL): Promise<Agent> {
  if (protocol === 'http:') return plainAgent;
  const https = await import('node:https');
  secureAgent ??= new https.Agent(KEEP_ALIVE);
  return secureAgent;
}

async function* chunksOf(url: string, message: IncomingMessage): AsyncGenerator<Uint8Array> {
  try {
    yield* message;
  } catch (cause) {
    throw unreachable(url, cause as Error);
  }
}

function unreachable(url: string, cause: NodeJS.ErrnoException): UnreachableError {
  return new UnreachableError(`The gateway at ${url} does not answer (${cause.code ?? cause.message}).`);
}

/** Retrying cannot fix a TLS error, so it is not reported as an UnreachableError. */
function tlsError(url: string, outgoing: ClientRequest, cause: NodeJS.ErrnoException): UserError | undefined {
  if (cause.code === 'EPROTO')
    return new UserError(`${url} does not speak TLS (https). Check the address and its port.`, { cause });
  if (!(outgoing.socket as TLSSocket | null)?.authorizationError) return undefined;
  const adviceByCode: Record<string, string> = {
    ERR_TLS_CERT_ALTNAME_INVALID: 'Use the name that the certificate was made for.',
    CERT_HAS_EXPIRED: "Ask the site's administrator to renew it.",
  };
  const advice =
    adviceByCode[cause.code ?? ''] ??
    "If the site has its own CA, give that CA's certificate with `intertie login --ca` or INTERTIE_CA.";
  // Newer versions of Node.js append advice about an option that this command does not have.
  const reason = cause.message.replace(/;.*--use-system-ca.*/, '').trim();
  return new UserError(`The certificate of ${url} is not trusted (${reason}). ${advice}`, { cause });
}
