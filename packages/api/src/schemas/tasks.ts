import * as z from 'zod';
import { JOB_STATES } from '../constants.ts';
import { ruledOutSite, transferInfo, waitInfo } from './estimates.ts';
import { fileEntry } from './requests.ts';

export const taskState = z.enum([...JOB_STATES, 'lost']);
export type TaskState = z.output<typeof taskState>;

export const taskInfo = z
  .object({
    module: z.string().optional().describe('Only in a modular job.'),
    index: z.int(),
    row: z
      .record(z.string(), z.string())
      .optional()
      .describe("Under --table: the task's cells, by their columns."),
    state: taskState,
    site: z.string().nullable(),
    exitCode: z.int().nullable(),
    attempts: z.int().describe('How many times it was started, or may have been.'),
    cause: z.string().nullable(),
    detail: z.string().nullable(),
    runtimeMs: z
      .number()
      .nullable()
      .describe('So far, for a running task. Null if it has not started, or its site never said.'),
  })
  .meta({ id: 'TaskInfo' });
export type TaskInfo = z.output<typeof taskInfo>;

export const taskOutputs = z.object({
  index: z.int(),
  state: taskState,
  files: z.array(fileEntry),
  remark: z.string().optional().describe('What a successful task left behind, such as a socket.'),
  gone: z.literal(true).optional().describe('The site no longer has its files, so none is listed.'),
});
export type TaskOutputs = z.output<typeof taskOutputs>;

const candidate = z.object({
  site: z.string(),
  waitMs: z.number(),
  stagingMs: z.number().describe("The site's start delay, plus the transfer."),
  transfer: transferInfo.optional(),
  runtimeMs: z.number(),
  basis: z.string(),
  survival: z.number(),
  terms: z
    .record(z.enum(['nodes', 'link', 'software', 'job', 'reports']), z.number())
    .describe('The chances whose product is `survival`.'),
  deadlineChance: z.number().optional(),
  drawChance: z.number().describe('How often it would win if the draw were repeated.'),
  drawnMs: z.number(),
});

const decisionInfo = z
  .object({
    at: z.iso.datetime(),
    ground: z.string(),
    reason: z.string(),
    candidates: z.array(candidate).describe('The chosen site comes first.'),
    ruledOut: z.array(ruledOutSite),
    unlisted: z.int(),
  })
  .meta({ id: 'DecisionInfo' });
export type DecisionInfo = z.output<typeof decisionInfo>;

const attemptInfo = z.object({
  site: z.string(),
  phase: z.string().describe('How far a live attempt has come, or "ended".'),
  cause: z.string().nullable(),
  exitCode: z.int().nullable(),
  detail: z.string().nullable(),
  startedAt: z.iso.datetime().nullable(),
  endedAt: z.iso.datetime().nullable(),
  decision: decisionInfo,
});
export type AttemptInfo = z.output<typeof attemptInfo>;

export const explanation = taskInfo
  .extend({
    job: z.string().describe('For a task of a module, the modular job.'),
    advice: z.string().nullable(),
    placements: z.array(attemptInfo),
    wait: waitInfo.nullable().describe('For a task that has not started, or whose site is away.'),
    waiting: decisionInfo
      .nullable()
      .describe('For a task that is free to start: the latest decision about tasks like it.'),
  })
  .meta({ id: 'Explanation' });
export type Explanation = z.output<typeof explanation>;

export const logInfo = z.object({
  attempt: z
    .int()
    .nullable()
    .describe(
      'Which attempt printed the bytes. When it is not the one asked for, they start from the beginning.',
    ),
  site: z.string().nullable(),
  final: z.boolean().describe('The task has ended, and this is the rest of its log.'),
  problem: z.string().optional().describe('Why the log cannot be read. No bytes come with it.'),
});
export type LogInfo = z.output<typeof logInfo>;
