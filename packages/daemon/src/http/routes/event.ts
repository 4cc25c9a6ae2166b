import { ApiError, gatewayEvent } from '@intertie/api';
import type { Logger } from 'pino';
import { EventHub } from '../../events/event-hub.ts';
import type { Routes } from '../route-options.ts';
import type { Services } from '../services.ts';

const MAX_STREAMS_PER_USER = 32;
const STREAM_TYPE = 'text/event-stream';

export function eventRoutes(routes: Routes, services: Services, log: Logger): void {
  const hub = new EventHub(services, (err) => log.error({ err }, 'the event streams failed'));

  routes.get(
    '/events',
    {
      exposeHeadRoute: false,
      schema: {
        summary: 'Follow the jobs that you may see, and the peers',
        response: {
          200: {
            description: 'Server-sent events. Each has the name `event`, and `data` as JSON.',
            content: { [STREAM_TYPE]: { schema: gatewayEvent } },
          },
        },
      },
    },
    ({ user, isAdmin }, reply) => {
      if (hub.streamsOf(user) >= MAX_STREAMS_PER_USER)
        throw new ApiError(
          429,
          `You have ${MAX_STREAMS_PER_USER} event streams open, which is the limit. Close some.`,
        );
      // The last header keeps nginx from holding events back.
      const headers = { 'content-type': STREAM_TYPE, 'cache-control': 'no-store', 'x-accel-buffering': 'no' };
      hub.add({ user, isAdmin }, reply.hijack().raw.writeHead(200, headers));
    },
  );
}
