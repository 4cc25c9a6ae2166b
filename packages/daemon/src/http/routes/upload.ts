import * as api from '@intertie/api';
import * as z from 'zod';
import type { UserTrees } from '../../uploads/user-trees.ts';
import type { UserUploads } from '../../uploads/user-uploads.ts';
import { RequestError } from '../../util/request-error.ts';
import { BYTES_TYPE, bytesBody, forUsers, type Routes, replyEmpty } from '../route-options.ts';

/** A sender that has vanished without closing its connection must not hold up the next try at the same file. */
const STALL_MS = 60_000;

export function uploadRoutes(routes: Routes, uploads: UserUploads, trees: UserTrees): void {
  routes.post(
    '/blobs/missing',
    forUsers('Say which inputs have yet to be uploaded', z.array(api.blobInfo), {
      querystring: api.missingQuery,
      body: api.missingRequest,
    }),
    ({ body, query, user }) => uploads.announce(user, body.blobs, query.earlierBytes),
  );

  routes.put(
    '/blobs/:hash',
    forUsers('Upload an input under its SHA-256', api.emptyReply, {
      description: 'It needs a Content-Length.',
      params: api.hashParams,
      querystring: api.uploadQuery,
      consumes: [BYTES_TYPE],
      body: bytesBody,
    }),
    ({ params, query: { offset }, headers, raw, user }) => {
      const blob = { ...params, bytes: (offset ?? 0) + Number(headers['content-length']) };
      if (!Number.isSafeInteger(blob.bytes))
        throw new RequestError('length-required', 'An upload needs a Content-Length.');
      const chunks = raw.iterator({ destroyOnReturn: false });
      if (offset !== undefined) raw.setTimeout(STALL_MS).once('end', () => raw.setTimeout(0));
      const received =
        offset === undefined
          ? uploads.receive(user, blob, chunks)
          : uploads.resume(user, blob, offset, chunks);
      // The rest of a refused upload is discarded, because a client reads the reply only when it has sent its body.
      return replyEmpty(received.finally(() => raw.resume()));
    },
  );

  routes.post(
    '/blobs/:hash/offset',
    forUsers('Say where an interrupted upload goes on', api.offsetInfo, {
      description: 'It waits for any upload of the same file that is under way.',
      params: api.hashParams,
      body: api.offsetRequest,
    }),
    async ({ params, body, user }) => ({ offset: await uploads.offsetOf(user, { ...params, ...body }) }),
  );

  routes.post(
    '/blobs',
    forUsers('Upload many small inputs', api.emptyReply, { body: api.bulkUpload }),
    ({ body, user }) => replyEmpty(uploads.receiveSmall(user, body.blobs)),
  );

  routes.post(
    '/trees',
    forUsers('Store a tree for jobs to mount', api.treeInfo, { body: api.treeRequest }),
    ({ body, user }) => trees.store(user, body.entries),
  );

  routes.post(
    '/trees/missing',
    forUsers('Say what has yet to be uploaded of a tree', z.array(api.blobInfo), {
      description: 'That is its manifest, or else its files. An empty list means that a job can mount it.',
      body: api.treeInfo,
    }),
    ({ body, user }) => trees.missing(user, body),
  );
}
