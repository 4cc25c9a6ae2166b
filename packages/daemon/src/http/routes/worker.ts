import { ApiError, emptyReply, nameParams, workerInfo } from '@intertie/api';
import * as z from 'zod';
import { FOR_ADMIN } from '../../users/caller.ts';
import type { Routes } from '../route-options.ts';
import type { Services } from '../services.ts';

export function workerRoutes(routes: Routes, { engine, backend }: Services): void {
  routes.get(
    '/workers',
    { ...FOR_ADMIN, schema: { summary: "List the pool's workers", response: { 200: z.array(workerInfo) } } },
    () => backend.pool?.describe() ?? [],
  );

  routes.delete(
    '/workers/:name',
    {
      ...FOR_ADMIN,
      schema: { summary: 'Remove a worker', params: nameParams, response: { 200: emptyReply } },
    },
    async ({ params: { name } }) => {
      const worker = engine.gateway.workers.named(name);
      if (!worker)
        throw new ApiError(
          404,
          `No worker is called ${JSON.stringify(name)}. \`intertie workers\` lists them.`,
        );
      await engine.request(({ workers }) => workers.remove(worker.id));
      backend.pool?.dismiss(worker.id);
      return {};
    },
  );
}
