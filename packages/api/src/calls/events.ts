import { setTimeout as sleep } from 'node:timers/promises';
import { createParser } from 'eventsource-parser';
import { HEARTBEAT_MS } from '../constants.ts';
import { UnreachableError } from '../errors.ts';
import type { GatewayEvent } from '../schemas/events.ts';
import { JobCalls } from './jobs.ts';

const RECONNECT = { everyMs: 500, forMs: 300_000 };

export class EventCalls extends JobCalls {
  /**
   * Changes as they happen, until the loop is left or `signal` is aborted. A stream that breaks is opened
   * again for up to five minutes, and then starts with a `resync` event, as the first did.
   */
  async *events({ signal }: { signal?: AbortSignal } = {}): AsyncGenerator<GatewayEvent> {
    for (let giveUpAtMs = 0; !signal?.aborted; ) {
      let hasOpened = false;
      try {
        const stream = await this.send('GET', '/events', { signal, silenceMs: 3 * HEARTBEAT_MS });
        hasOpened = true;
        yield* eventsIn(stream);
      } catch (error) {
        if (signal?.aborted) return;
        if (!(error instanceof UnreachableError) || (!hasOpened && performance.now() > giveUpAtMs))
          throw error;
      }
      if (hasOpened) giveUpAtMs = performance.now() + RECONNECT.forMs;
      await sleep(RECONNECT.everyMs);
    }
  }
}

async function* eventsIn(stream: AsyncIterable<Uint8Array>): AsyncGenerator<GatewayEvent> {
  const parsed: GatewayEvent[] = [];
  const parser = createParser({
    onEvent: ({ event, data }) => parsed.push({ event, data: JSON.parse(data) } as GatewayEvent),
  });
  const decoder = new TextDecoder();
  for await (const chunk of stream) {
    parser.feed(decoder.decode(chunk, { stream: true }));
    yield* parsed.splice(0);
  }
}
