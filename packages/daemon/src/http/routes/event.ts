import * as api from '@intertie/api';
import type { EventHub } from '../../events/event-hub.ts';
import { forUsers, type Routes } from '../route-options.ts';

const STREAM_TYPE = 'text/event-stream';
/** The last header keeps nginx from buffering the events. */
const HEADERS = { 'content-type': STREAM_TYPE, 'cache-control': 'no-store', 'x-accel-buffering': 'no' };

const eventsReply = {
  description: 'Server-sent events. Each has the name `event`, and `data` as JSON.',
  content: { [STREAM_TYPE]: { schema: api.gatewayEvent } },
};

export function eventRoutes(routes: Routes, hub: EventHub): void {
  routes.get(
    '/events',
    { ...forUsers('Follow the jobs that you may see, and the peers', eventsReply), exposeHeadRoute: false },
    (request, reply) => hub.subscribe(request, () => reply.hijack().raw.writeHead(200, HEADERS)),
  );
}
