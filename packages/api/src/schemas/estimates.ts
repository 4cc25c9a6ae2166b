import * as z from 'zod';

export const transferInfo = z
  .object({
    bytes: z.number().describe('What would cross. Zero if the site has all of it.'),
    totalBytes: z.number().describe('The size of all the files that a task needs.'),
    ms: z.number().describe('How long it would take, or has left.'),
  })
  .meta({ id: 'TransferInfo', description: 'Absent for the home site, and for a task that needs no files.' });
export type TransferInfo = z.output<typeof transferInfo>;

export const ruledOutSite = z.object({
  site: z.string(),
  obstacle: z.string(),
  reason: z.string(),
  transfer: transferInfo.optional(),
});

export const prospectInfo = z
  .object({
    earlyMs: z.number(),
    likelyMs: z.number(),
    lateMs: z.number(),
    range: z.string().describe('The early and the late time in words, such as "40 s to 3 min".'),
    deadlineChance: z.number().nullable().describe('Null for a job with no deadline.'),
  })
  .describe('Times are from now. Eight jobs in ten should end between the early and the late one.');
export type ProspectInfo = z.output<typeof prospectInfo>;

export const waitInfo = z
  .object({
    kind: z
      .string()
      .describe(
        'One of: dependency (earlier jobs or modules have yet to end), inputs (their outputs are being gathered), ' +
          "throttled (by the array's %N), queued (at this site), no-room (every suitable site is full), " +
          'no-site (none is available), starting (placed, but not yet running), site-away (its site is not connected).',
      ),
    tasks: z.int().describe('How many tasks wait for this reason.'),
    text: z.string().describe('The reason, in full sentences.'),
    awaits: z
      .array(z.object({ job: z.string(), name: z.string() }))
      .describe('The jobs that it waits for, each with the name that the text gives it.'),
    ruledOut: z.array(ruledOutSite).describe('Why each other site that the job allows does not take it now.'),
    unlisted: z.int(),
  })
  .meta({ id: 'WaitInfo', description: 'Why tasks wait, as things stand now.' });
export type WaitInfo = z.output<typeof waitInfo>;

const siteProspect = prospectInfo.extend({
  site: z.string(),
  startsNow: z.boolean(),
  transfer: transferInfo.optional(),
  runtimeMs: z.number(),
  basis: z.string(),
  survival: z.number(),
});

export const estimateInfo = prospectInfo
  .extend({
    sites: z.array(siteProspect).describe('As if the whole job ran there, the quickest first.'),
    ruledOut: z.array(ruledOutSite),
  })
  .meta({ id: 'EstimateInfo' });
export type EstimateInfo = z.output<typeof estimateInfo>;

const modularJobCandidate = z.object({
  site: z.string(),
  survival: z.number().describe('The chance that every task survives its first attempt there.'),
  logSurvival: z.number().describe('The natural logarithm of `survival`.'),
  weakest: z.string().describe('The module that is most likely to lose a task.'),
});

export const siteChoiceInfo = z
  .object({
    candidates: z.array(modularJobCandidate).describe('The most reliable comes first.'),
    ruledOut: z.array(ruledOutSite.extend({ module: z.string().nullable() })),
    unlisted: z.int(),
  })
  .meta({ id: 'SiteChoiceInfo', description: 'The sites that could take a modular job whole.' });
export type SiteChoiceInfo = z.output<typeof siteChoiceInfo>;

export const modularEstimateInfo = z.object({
  modules: z
    .array(estimateInfo.extend({ name: z.string() }))
    .describe('Each module is estimated as if it ran alone, with only its own inputs.'),
  siteChoice: siteChoiceInfo.nullable().describe('Null unless the objective is reliability.'),
});
export type ModularEstimateInfo = z.output<typeof modularEstimateInfo>;
