import type { Page } from '../constants.ts';
import type { Endpoint } from '../endpoint.ts';
import { type Response, readJson, type Sending, send } from '../transport.ts';

export function withQuery(path: string, query: Record<string, string | number | undefined>): string {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${encodeURIComponent(value)}`,
  );
  return pairs.length > 0 ? `${path}?${pairs.join('&')}` : path;
}

export function jobPath(id: string): string {
  return `/jobs/${encodeURIComponent(id)}`;
}

/** What every group of calls is built on. Each group extends the one before, and Client the last. */
export class Caller {
  readonly #endpoint: () => Endpoint;

  /** A function is asked anew for each call, for a gateway whose address or token may change. */
  constructor(endpoint: Endpoint | (() => Endpoint)) {
    this.#endpoint = typeof endpoint === 'function' ? endpoint : () => endpoint;
  }

  get url(): string {
    return this.#endpoint().url;
  }

  protected async send(method: string, path: string, sending?: Sending): Promise<Response> {
    return send(this.#endpoint(), method, path, sending);
  }

  protected async json<Reply>(
    method: string,
    path: string,
    json?: unknown,
    headers?: Sending['headers'],
  ): Promise<Reply> {
    return readJson(
      await this.send(method, path, { body: json === undefined ? undefined : { json }, headers }),
    );
  }

  protected async *pages<Item>(path: string, limit?: number): AsyncGenerator<Item[]> {
    for (let from: number | null = 0; from !== null; ) {
      const page: Page<Item> = await this.json('GET', withQuery(path, { from, limit }));
      yield page.items;
      from = page.next;
    }
  }
}
