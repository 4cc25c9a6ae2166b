import { Readable } from 'node:stream';
import * as api from '@intertie/api';
import type { FastifyReply } from 'fastify';
import * as z from 'zod';
import type { JobOutputs } from '../../jobs/results/job-outputs.ts';
import type { Content } from '../../jobs/results/result-files.ts';
import type { TaskLogs } from '../../jobs/results/task-logs.ts';
import type { JobRemover } from '../../retention/job-remover.ts';
import { withJobPinned } from '../job-access.ts';
import { BYTES_TYPE, bytesReply, forUsers, type Routes } from '../route-options.ts';

export function resultRoutes(routes: Routes, outputs: JobOutputs, logs: TaskLogs, remover: JobRemover): void {
  routes.post(
    '/jobs/:id/files',
    forUsers('Download many small outputs, as base64', z.array(z.string()), {
      params: api.jobParams,
      body: api.bulkDownload,
    }),
    (request, reply) =>
      withJobPinned(remover, reply, () =>
        outputs.downloadSmall(request, request.params.id, request.body.files),
      ),
  );

  routes.get(
    '/jobs/:id/outputs',
    forUsers('List the files of the tasks that have ended', api.pageOf(api.taskOutputs), {
      params: api.jobParams,
      querystring: api.pageQuery,
    }),
    (request, reply) =>
      withJobPinned(remover, reply, () => outputs.list(request, request.params.id, request.query)),
  );

  routes.get(
    '/jobs/:id/tasks/:index/files/:hash',
    forUsers('Download an output', bytesReply, { params: api.outputParams }),
    (request, reply) =>
      withJobPinned(remover, reply, async () => {
        const { bytes, content } = await outputs.download(request, request.params);
        return streamOf(reply.header('content-length', bytes), content);
      }),
  );

  routes.get(
    '/jobs/:id/tasks/:index/logs/:stream',
    forUsers("Read a task's log from an offset", bytesReply, {
      description: `The header ${api.LOG_HEADER} holds JSON: the \`attempt\` that printed it, its \`site\`, and whether it is \`final\`. If that attempt is not the one asked for, the bytes start from the beginning.`,
      params: api.logParams,
      querystring: api.logQuery,
    }),
    (request, reply) =>
      withJobPinned(remover, reply, async () => {
        const { content, ...info } = await logs.read(request, request.params, request.query);
        return streamOf(reply.header(api.LOG_HEADER, JSON.stringify(info)), content);
      }),
  );
}

/** The handler must return this stream. A handler that returns the reply never ends if its client goes away. */
function streamOf(reply: FastifyReply, content: Content): Readable {
  reply.type(BYTES_TYPE);
  return Readable.from(content, { objectMode: false });
}
