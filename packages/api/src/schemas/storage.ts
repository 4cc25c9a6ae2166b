import * as z from 'zod';

export const missingQuery = z.object({
  earlierBytes: z.coerce
    .number<string | number>()
    .int()
    .min(0)
    .default(0)
    .describe('The bytes that earlier calls for this submission found missing, for the quota check.'),
});

export const quotaInfo = z.object({
  user: z.string(),
  inputBytes: z.int().describe('Uploads, each distinct file once, and the trees that are built from them.'),
  treeBytes: z
    .int()
    .optional()
    .describe('The part of inputBytes that trees take beyond the uploads that they link to.'),
  resultBytes: z.int().describe('The outputs and logs of ended tasks.'),
  quotaBytes: z.int().nullable().describe('Null for no limit.'),
});
export type QuotaInfo = z.output<typeof quotaInfo>;

export const removalRequest = z.strictObject({
  jobs: z.array(z.string().max(200)).max(10_000).default([]),
  uploads: z
    .boolean()
    .default(false)
    .describe("Also the caller's uploads that no job names, and for an admin those of removed users."),
});
export type RemovalRequest = z.input<typeof removalRequest>;

export const removalInfo = z.object({
  removed: z.array(z.string()),
  refused: z.array(z.object({ id: z.string(), reason: z.string() })),
  swept: z.boolean().describe('False if the files are still being deleted, in the background.'),
});
export type RemovalInfo = z.output<typeof removalInfo>;

export const backupRequest = z.strictObject({
  files: z.boolean().default(true).describe("Whether to include the users' inputs and results."),
});
