import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { ApiError, BULK, LOG_HEADER } from '@intertie/api';
import { UserError } from '@intertie/common';
import { CorruptError } from '@intertie/files';
import type { FastifyReply } from 'fastify';
import { jobOf, taskOf } from '../../jobs/lookup.ts';
import type { Content } from '../../jobs/results/result-files.ts';
import { logOf } from '../../jobs/results/task-log.ts';
import { outputOf, outputsPage } from '../../jobs/results/task-outputs.ts';
import type { StoredTask } from '../../store/job-reader.ts';
import { FILE_SCHEMAS } from '../file-schemas.ts';
import { keepingJob } from '../keeping-job.ts';
import type { Routes } from '../route-options.ts';
import type { Services } from '../services.ts';

export function fileRoutes(routes: Routes, services: Services): void {
  const { reader, storage } = services;

  routes.post('/blobs/missing', FILE_SCHEMAS.missing, ({ body, query, user }) =>
    storage.intake.announce(user, body.blobs, query.earlierBytes),
  );

  routes.put('/blobs/:hash', FILE_SCHEMAS.upload, async ({ params, headers, raw, user }) => {
    const blob = { ...params, bytes: Number(headers['content-length']) };
    if (!Number.isSafeInteger(blob.bytes)) throw new ApiError(411, 'An upload needs a Content-Length.');
    await storage.intake.receive(user, blob, raw.iterator({ destroyOnReturn: false })).catch((error) => {
      // Drained, so that the client gets as far as reading the reason.
      raw.resume();
      refuseUpload(error);
    });
    return {};
  });

  routes.post('/blobs', FILE_SCHEMAS.uploadSmall, async ({ body, user }) => {
    const files = body.blobs.map(({ hash, base64 }) => ({ hash, content: Buffer.from(base64, 'base64') }));
    await storage.intake.receiveSmall(user, files).catch(refuseUpload);
    return {};
  });

  routes.post('/jobs/:id/files', FILE_SCHEMAS.downloadSmall, (request, reply) =>
    keepingJob(services, reply, async () => {
      const job = await jobOf(reader, request);
      const tasks = new Map<number, StoredTask | undefined>();
      const contents: string[] = [];
      for (const { index, hash } of request.body.files) {
        if (!tasks.has(index)) tasks.set(index, await reader.task(job, index));
        const { bytes, content } = await outputOf(services, tasks.get(index), hash);
        if (bytes > BULK.fileBytes)
          throw new UserError(`The output ${hash} is not small. Download it by itself.`);
        contents.push((await buffer(Readable.from(content))).toString('base64'));
      }
      return contents;
    }),
  );

  routes.get('/jobs/:id/outputs', FILE_SCHEMAS.outputs, (request, reply) =>
    keepingJob(services, reply, async () =>
      outputsPage(services, await jobOf(reader, request), request.query),
    ),
  );

  routes.get('/jobs/:id/tasks/:index/files/:hash', FILE_SCHEMAS.download, (request, reply) =>
    keepingJob(services, reply, async () => {
      const { bytes, content } = await outputOf(
        services,
        (await taskOf(reader, request)).task,
        request.params.hash,
      );
      return asBytes(reply.header('content-length', bytes), content);
    }),
  );

  routes.get('/jobs/:id/tasks/:index/logs/:stream', FILE_SCHEMAS.log, (request, reply) =>
    keepingJob(services, reply, async () => {
      const { task } = await taskOf(reader, request);
      const { content, ...info } = await logOf(services, task, request.params.stream, request.query);
      return asBytes(reply.header(LOG_HEADER, JSON.stringify(info)), content);
    }),
  );
}

function refuseUpload(error: unknown): never {
  throw error instanceof CorruptError
    ? new UserError('An input changed while it was being sent. Submit again.')
    : error;
}

/** For the handler to return. One that returned the reply itself would never end if its client went away. */
function asBytes(reply: FastifyReply, content: Content): Readable {
  reply.type('application/octet-stream');
  return Readable.from(content, { objectMode: false });
}
