import type { ReasonWording } from './wording.ts';

/** Reasons that lie in the site's settings, or in the systems of home and its partners. */
export const SYSTEM_REASONS = {
  'turned-off': () => ({
    reason: 'This site lets no Slurm job travel.',
    cure: 'Its administrator can set travel.enabled.',
  }),
  'system-unknown': (partition) => ({
    reason: `The gateway does not know which system the nodes of the partition ${partition} run.`,
    cure: 'It learns that from a small job of its own. If this lasts, ask its administrator to run `intertie doctor`.',
  }),
  'system-changed': () => ({
    reason: "The compute nodes' system, or its image, changed while its copy ran.",
  }),
  'cpu-unknown': (partition) => ({
    reason: `It compiles, and the gateway cannot tell which kind of CPU the partition ${partition} has.`,
  }),
} satisfies Record<string, ReasonWording>;
