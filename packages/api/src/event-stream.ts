import { setTimeout as sleep } from 'node:timers/promises';
import { createParser } from 'eventsource-parser';
import { UnreachableError } from './errors.ts';
import type { GatewayEvent } from './schemas/events.ts';
import type { Response } from './transport.ts';

const RECONNECT = { everyMs: 500, forMs: 300_000 };

/** Reads server-sent events, and calls `open` again when the stream breaks. The first call must succeed. */
export async function* eventStream(
  open: () => Promise<Response>,
  signal?: AbortSignal,
): AsyncGenerator<GatewayEvent> {
  for (let giveUpAtMs = 0; !signal?.aborted; ) {
    let hasOpened = false;
    try {
      const stream = await open();
      hasOpened = true;
      yield* eventsIn(stream);
    } catch (error) {
      if (signal?.aborted) return;
      if (!(error instanceof UnreachableError) || (!hasOpened && performance.now() > giveUpAtMs)) throw error;
    }
    if (hasOpened) giveUpAtMs = performance.now() + RECONNECT.forMs;
    await sleep(RECONNECT.everyMs);
  }
}

async function* eventsIn(stream: Response): AsyncGenerator<GatewayEvent> {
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
