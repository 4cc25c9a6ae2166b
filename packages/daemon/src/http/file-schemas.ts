import {
  blobInfo,
  bulkDownload,
  bulkUpload,
  emptyReply,
  hashParams,
  jobParams,
  LOG_HEADER,
  logParams,
  logQuery,
  missingQuery,
  missingRequest,
  outputParams,
  pageOf,
  pageQuery,
  taskOutputs,
} from '@intertie/api';
import * as z from 'zod';

const BYTES_TYPE = 'application/octet-stream';

/** It is streamed, so there is nothing to check. */
const bytes = z.unknown().meta({ type: 'string', format: 'binary' });
export const bytesReply = {
  200: { description: 'The bytes.', content: { [BYTES_TYPE]: { schema: bytes } } },
};

/** Options for the routes that move files. */
export const FILE_SCHEMAS = {
  missing: {
    schema: {
      summary: 'Say which inputs have yet to be uploaded',
      querystring: missingQuery,
      body: missingRequest,
      response: { 200: z.array(blobInfo) },
    },
  },
  upload: {
    schema: {
      summary: 'Upload an input under its SHA-256',
      description: 'It needs a Content-Length.',
      params: hashParams,
      consumes: [BYTES_TYPE],
      body: bytes,
      response: { 200: emptyReply },
    },
  },
  uploadSmall: {
    schema: { summary: 'Upload many small inputs', body: bulkUpload, response: { 200: emptyReply } },
  },
  downloadSmall: {
    schema: {
      summary: 'Download many small outputs, as base64',
      params: jobParams,
      body: bulkDownload,
      response: { 200: z.array(z.string()) },
    },
  },
  outputs: {
    schema: {
      summary: 'List the files of the tasks that have ended',
      params: jobParams,
      querystring: pageQuery,
      response: { 200: pageOf(taskOutputs) },
    },
  },
  download: { schema: { summary: 'Download an output', params: outputParams, response: bytesReply } },
  log: {
    schema: {
      summary: "Read a task's log from an offset",
      description: `The header ${LOG_HEADER} holds JSON: the \`attempt\` that printed it, its \`site\`, and whether it is \`final\`. If that attempt is not the one asked for, the bytes start from the beginning.`,
      params: logParams,
      querystring: logQuery,
      response: bytesReply,
    },
  },
};
