import * as api from '@intertie/api';
import * as z from 'zod';
import type { UserTrees } from '../../uploads/user-trees.ts';
import type { UserUploads } from '../../uploads/user-uploads.ts';
import { RequestError } from '../../util/request-error.ts';
import { BYTES_TYPE, bytesBody, forUsers, type Routes, replyEmpty } from '../route-options.ts';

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
      consumes: [BYTES_TYPE],
      body: bytesBody,
    }),
    ({ params, headers, raw, user }) => {
      const blob = { ...params, bytes: Number(headers['content-length']) };
      if (!Number.isSafeInteger(blob.bytes))
        throw new RequestError('length-required', 'An upload needs a Content-Length.');
      const received = uploads.receive(user, blob, raw.iterator({ destroyOnReturn: false }));
      // The rest of a refused upload is discarded, because a client reads the reply only when it has sent its body.
      return replyEmpty(received.finally(() => raw.resume()));
    },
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
}
