import type { ReasonWording } from './wording.ts';

/** Reasons that lie in the queue, the partners or the agent itself. */
export const AGENT_REASONS = {
  'started-at-once': () => ({ reason: 'It hardly had to wait at home.' }),
  'started-first': () => ({ reason: 'It started at home before a copy had ended.' }),
  'not-eligible': (why) => ({ reason: `Slurm would not let it start yet (${why}).` }),
  throttled: (limit) => ({
    reason: `Its array may run only ${limit} at once, and earlier tasks come first.`,
  }),
  'home-sooner': () => ({ reason: 'It was expected to start at home too soon for a copy to help.' }),
  'long-transfer': () => ({ reason: 'Sending its files was expected to take longer than the wait at home.' }),
  'awaits-first-copy': () => ({
    reason: 'It waited to see whether earlier copies of its script would succeed.',
  }),
  'partners-busy': () => ({ reason: 'No partner had room for it.' }),
  'no-partner': (why) => ({
    reason: `No partner could take it. ${why}`.trim(),
    cure: '`intertie peers` shows what each partner offers.',
  }),
  'no-gateway': () => ({
    reason: "The site's gateway could not be reached.",
    cure: '`intertie doctor` says why.',
  }),
  'no-agent': () => ({
    reason: 'Your agent did not run while it waited, as after a logout or a reboot.',
    cure: 'The next `intertie sbatch` starts it again.',
  }),
  requeued: () => ({ reason: 'It had started once already, and was requeued.' }),
  'request-changed': () => ({ reason: 'Its request was changed while a copy ran.' }),
  'rules-changed': () => ({ reason: 'The rules for what may leave changed before its copy had started.' }),
  cancelled: () => ({ reason: 'It was cancelled.' }),
  'copy-lost': (why) => ({ reason: `Its copy ended with no result. ${why}`.trim() }),
  'agent-failed': (why) => ({ reason: `Its copy could not be sent or fetched: ${why}` }),
} satisfies Record<string, ReasonWording>;
