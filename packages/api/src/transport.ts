// node:http and not fetch, which would add some 200 ms to the start of every command.
import { Agent, type IncomingHttpHeaders, type IncomingMessage, request } from 'node:http';
import { pipeline } from 'node:stream/promises';
import type { ErrorReply } from './replies.ts';

export interface Endpoint {
  url: string;
  token: string;
}

export type Response = AsyncIterable<Uint8Array> & { headers: IncomingHttpHeaders };
type Body = { json: unknown } | { bytes: number; content: AsyncIterable<Uint8Array> };

/** The gateway answered, and said no. The message is meant for the user. */
export class ApiError extends Error {
  override name = 'ApiError';

  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export class UnreachableError extends Error {
  override name = 'UnreachableError';

  constructor(
    message: string,
    /** The site's directory, where that is how it was sought. */
    readonly dir?: string,
  ) {
    super(message);
  }
}

/** A question is answered at once, or after the wait that it names. A large submission can take minutes. */
const PATIENCE_MS = { question: 30_000, order: 1_800_000 };

const agent = new Agent({ keepAlive: true, timeout: 5_000 });

export async function send(
  { url, token }: Endpoint,
  method: string,
  path: string,
  body?: Body,
): Promise<Response> {
  const message = await new Promise<IncomingMessage>((resolve, reject) => {
    const headers = { authorization: `Bearer ${token}` };
    const outgoing = request(`${url.replace(/\/+$/, '')}/v1${path}`, { method, headers, agent }, resolve);
    outgoing.on('error', (cause) => reject(unreachable(url, cause)));
    if (!body || 'json' in body) {
      const patienceMs = body
        ? PATIENCE_MS.order
        : PATIENCE_MS.question + Number(/waitMs=(\d+)/.exec(path)?.[1] ?? 0);
      const timer = setTimeout(() => outgoing.destroy(new Error('it is paused, or overloaded')), patienceMs);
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
  const response = { headers: message.headers, [Symbol.asyncIterator]: () => chunksOf(url, message) };
  const status = message.statusCode ?? 0;
  if (status < 300) return response;
  const reply = await readJson<Partial<ErrorReply>>(response);
  throw new ApiError(status, String(reply.error ?? `${url} answered with status ${status}.`));
}

export async function readJson<Reply>(response: Response): Promise<Reply> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of response) chunks.push(chunk);
  try {
    return JSON.parse(Buffer.concat(chunks).toString());
  } catch {
    throw new ApiError(502, 'What answered is not an Intertie gateway. Check its address.');
  }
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
