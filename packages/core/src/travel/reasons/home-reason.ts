import { AGENT_REASONS } from './agent.ts';
import { CHECK_REASONS } from './check.ts';
import { DELIVERY_REASONS } from './delivery.ts';
import { SNAPSHOT_REASONS } from './snapshot.ts';
import { SUBMISSION_REASONS } from './submission.ts';
import { SYSTEM_REASONS } from './system.ts';
import { UNRECORDED_REASONS } from './unrecorded.ts';
import type { ReasonWording } from './wording.ts';

const HOME_REASONS = {
  ...UNRECORDED_REASONS,
  ...SUBMISSION_REASONS,
  ...SNAPSHOT_REASONS,
  ...SYSTEM_REASONS,
  ...AGENT_REASONS,
  ...CHECK_REASONS,
  ...DELIVERY_REASONS,
};

/** The one thing that kept a Slurm job at home. */
export interface HomeReason {
  kind: keyof typeof HOME_REASONS;
  /** The path, variable, option or address that it concerns. It may be a host's text. */
  subject?: string;
}

/** An agent may be of a later version than its gateway. */
export function knownReason({ kind, subject }: { kind: string; subject?: string }): HomeReason {
  return Object.hasOwn(HOME_REASONS, kind)
    ? { kind: kind as HomeReason['kind'], subject }
    : { kind: 'unknown', subject: kind };
}

export function wordingOf({ kind, subject = '' }: HomeReason): ReturnType<ReasonWording> {
  const wording: ReasonWording = HOME_REASONS[kind];
  return wording(subject);
}
