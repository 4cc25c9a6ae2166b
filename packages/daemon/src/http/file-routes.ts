import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import {
  ApiError,
  BULK,
  LOG_HEADER,
  type LogInfo,
  type Page,
  type TaskOutputs,
  UserError,
} from '@intertie/api';
import { attemptKey, decidingAttempt, type PastAttempt, runningAttempt } from '@intertie/core';
import { type Blob, findClash, type ManifestEntry } from '@intertie/protocol';
import type { FastifyReply } from 'fastify';
import type { LogStream } from '../backends/site-backend.ts';
import { ifMissing, readChunks } from '../staging/disk.ts';
import type { Listing } from '../staging/manifests.ts';
import { CorruptError, type Shelf } from '../staging/shelf.ts';
import { lacksAny } from '../storage/gone-results.ts';
import type { StoredJob, StoredTask } from '../store/job-reader.ts';
import { FILE_SCHEMAS } from './file-schemas.ts';
import { EMPTY_LOG, logEntries } from './log-files.ts';
import { jobOf, taskOf } from './lookup.ts';
import { pinned } from './pinned.ts';
import type { Routes } from './routes.ts';
import type { Services } from './services.ts';

/** A page of outputs ends with the task that takes it past this many files. */
const PAGE_FILES = 20_000;

type Content = AsyncIterable<Uint8Array> | Uint8Array[];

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
    pinned(services, reply, async () => {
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
    pinned(services, reply, async () => outputsPage(services, await jobOf(reader, request), request.query)),
  );

  routes.get('/jobs/:id/tasks/:index/files/:hash', FILE_SCHEMAS.download, (request, reply) =>
    pinned(services, reply, async () => {
      const { bytes, content } = await outputOf(
        services,
        (await taskOf(reader, request)).task,
        request.params.hash,
      );
      return asBytes(reply.header('content-length', bytes), content);
    }),
  );

  routes.get('/jobs/:id/tasks/:index/logs/:stream', FILE_SCHEMAS.log, (request, reply) =>
    pinned(services, reply, async () => {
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

async function outputOf(
  services: Services,
  task: StoredTask | undefined,
  hash: string,
): Promise<{ bytes: number; content: Content }> {
  if (hash === EMPTY_LOG.hash) return { bytes: 0, content: [] };
  const attempt = task?.kind === 'closed' ? decidingAttempt(task.task) : undefined;
  const log = [attempt?.outcome.stdout, attempt?.outcome.stderr].find((each) => each?.hash === hash);
  const blob = log ?? (await outputsOf(services, attempt))?.blobs.get(hash);
  if (!attempt || !blob) throw new ApiError(404, 'The task has no such output.');
  return { bytes: blob.bytes, content: await contentOf(services.shelves.results(attempt.site), blob) };
}

async function outputsPage(
  services: Services,
  job: StoredJob,
  { from, limit }: { from: number; limit: number },
): Promise<Page<TaskOutputs>> {
  const items: TaskOutputs[] = [];
  let [next, files] = [from, 0];
  for (const stored of await services.reader.tasks(job, from, Math.min(limit, job.progress.touched - from))) {
    if (files > PAGE_FILES) break;
    next++;
    if (stored.kind !== 'closed') continue;
    const entries = await filesOf(services, job, decidingAttempt(stored.task));
    items.push({
      index: stored.index,
      state: stored.task.state,
      files: entries ?? [],
      gone: entries ? undefined : true,
    });
    files += entries?.length ?? 0;
  }
  return { items, next: next < job.progress.touched ? next : null };
}

/** Undefined if they are gone. */
async function filesOf(
  { shelves, manifests, engine }: Services,
  { record }: StoredJob,
  attempt: PastAttempt | undefined,
): Promise<ManifestEntry[] | undefined> {
  if (!attempt) return [];
  const { site, outcome } = attempt;
  const made = outcome.outputs
    ? (await manifests.read(shelves.results(site), outcome.outputs).catch(ifMissing))?.entries
    : [];
  if (!made) return undefined;
  const logs = logEntries(record, attempt, engine.gateway.members.nameOf(site)).filter(
    (log) => findClash([...made, log]) === undefined,
  );
  const contents = logs.flatMap(({ content }) => content ?? []);
  return (await lacksAny(shelves, attempt, contents)) ? undefined : [...made, ...logs];
}

function refuseLostFile(): never {
  throw new ApiError(
    410,
    "The site no longer has this task's files, as after a restore from a backup without them. Rerun the job.",
  );
}

async function contentOf(shelf: Shelf, blob: Blob, offset = 0): Promise<Content> {
  return (await shelf.has(blob)) ? readChunks(shelf.pathOf(blob.hash), offset) : refuseLostFile();
}

/** For the handler to return. One that returned the reply itself would never end if its client went away. */
function asBytes(reply: FastifyReply, content: Content): Readable {
  reply.type('application/octet-stream');
  return Readable.from(content, { objectMode: false });
}

async function outputsOf(
  { shelves, manifests }: Services,
  attempt: PastAttempt | undefined,
): Promise<Listing | undefined> {
  const outputs = attempt?.outcome.outputs;
  if (!outputs) return undefined;
  return (await manifests.read(shelves.results(attempt.site), outputs).catch(ifMissing)) ?? refuseLostFile();
}

/** The log of the attempt that runs, or else of the one that counted, or else of the last. */
async function logOf(
  { self, engine, shelves, backend, files }: Services,
  stored: StoredTask,
  stream: LogStream,
  from: { attempt?: number; offset: number },
): Promise<LogInfo & { content: Content }> {
  if (stored.kind === 'untouched') return { attempt: null, site: null, final: stored.cancelled, content: [] };
  const final = stored.kind === 'closed';
  const attempt =
    (final ? decidingAttempt(stored.task) : runningAttempt(stored.task)) ?? stored.task.history.at(-1);
  if (!attempt) return { attempt: null, site: null, final, content: [] };

  const { id, site } = attempt;
  const info = { attempt: id.serial, site: engine.gateway.members.nameOf(site), final };
  const offset = (from.attempt ?? id.serial) === id.serial ? from.offset : 0;
  if ('outcome' in attempt) {
    const log = attempt.outcome[stream];
    return { ...info, content: log ? await contentOf(shelves.results(site), log, offset) : [] };
  }
  const reading =
    site === self
      ? backend.readLog(attemptKey(self, id), stream, offset)
      : files.tail(site, { attempt: id }, stream, offset).then(({ data }) => data);
  // A host or a worker that cannot answer just now has nothing new to show. The whole log comes with the result.
  return { ...info, content: [await reading.catch(() => new Uint8Array())] };
}
