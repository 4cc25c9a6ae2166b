import type { JobInfo, SiteChoiceInfo } from '@intertie/api';
import { OBSTACLE_WORDS, type SiteChoice, wholeProgress, wholeState } from '@intertie/core';
import type { StoredModularJob } from '../../store/job-reader.ts';
import { describeJob, describeProgress, type SiteNames } from './job.ts';

export function describeModularJob({ record, modules }: StoredModularJob, names: SiteNames): JobInfo {
  const progress = wholeProgress(modules.map((module) => module.progress));
  const own = new Set(record.modules.map(({ job }) => job));
  const awaited = new Set(modules.flatMap((module) => module.progress.awaits ?? []));
  return {
    id: String(record.id),
    name: record.name,
    owner: record.owner,
    state: wholeState(progress),
    command: [],
    interactive: false,
    verified: modules.some((module) => module.record.verify !== undefined),
    submittedAt: new Date(record.submittedAt).toISOString(),
    awaits: [...awaited].filter((id) => !own.has(id)).map(String),
    prospect: null,
    ...describeProgress(progress, names),
    modules: modules.map((module) => ({
      ...describeJob(module, names),
      after: module.record.after?.flatMap((earlier) => earlier.module ?? []) ?? [],
    })),
    siteChoice: record.choice && describeSiteChoice(record.choice, names),
  };
}

export function describeSiteChoice(
  { candidates, ruledOut, unlisted }: SiteChoice,
  names: SiteNames,
): SiteChoiceInfo {
  return {
    candidates: candidates.map(({ site, logSurvival, weakest }) => ({
      site: names.nameOf(site),
      survival: Math.exp(logSurvival),
      logSurvival,
      weakest,
    })),
    ruledOut: ruledOut.map(({ site, obstacle, module = null }) => ({
      site: names.nameOf(site),
      obstacle,
      reason: OBSTACLE_WORDS[obstacle],
      module,
    })),
    unlisted,
  };
}
