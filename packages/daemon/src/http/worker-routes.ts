import { ApiError, nameParams, type WorkerInfo } from '@intertie/api';
import type { FastifyInstance } from 'fastify';
import { FOR_ADMIN } from './access.ts';
import type { Services } from './services.ts';

export function workerRoutes(routes: FastifyInstance, { engine, backend }: Services): void {
  routes.get('/workers', FOR_ADMIN, (): WorkerInfo[] => backend.pool?.describe() ?? []);

  routes.delete('/workers/:name', FOR_ADMIN, async ({ params }) => {
    const { name } = nameParams.parse(params);
    const worker = engine.gateway.workers.named(name);
    if (!worker)
      throw new ApiError(
        404,
        `No worker is called ${JSON.stringify(name)}. \`intertie workers\` lists them.`,
      );
    await engine.request(({ workers }) => workers.remove(worker.id));
    backend.pool?.dismiss(worker.id);
    return {};
  });
}
