import type { Cause } from '@intertie/protocol';

export type Blame =
  | 'nobody'
  /** The task broke a limit or a rule. */
  | 'task'
  /** The failure looks like the user's error, but a broken site could cause it too. */
  | 'task-or-site'
  /** The site failed before the command began. */
  | 'site-before-start'
  /** The site failed, and the command may have run. */
  | 'site';

export const CAUSE_FACTS: Record<Cause, { blame: Blame; advice: string }> = {
  completed: { blame: 'nobody', advice: 'The command exited with code 0.' },
  cancelled: { blame: 'nobody', advice: 'The job was cancelled.' },
  'exit-code': { blame: 'task-or-site', advice: 'The command exited with an error. Read its stderr.' },
  signal: { blame: 'task-or-site', advice: 'A signal ended the command, as in a crash. Read its stderr.' },
  'command-not-found': {
    blame: 'task-or-site',
    advice:
      'A program was not found. Send it with --in and call it as ./NAME, bring it with --carry, or ask for its tag with --needs. With --image, check that the image has it on its PATH.',
  },
  'not-executable': {
    blame: 'task-or-site',
    advice: 'A program could not be run. Give it the executable bit (chmod +x) and submit again.',
  },
  'output-missing': {
    blame: 'task-or-site',
    advice: 'The command exited with 0 but did not write a declared output. Check --out.',
  },
  'time-limit': {
    blame: 'task',
    advice:
      "The task ran past its time limit. Raise --time or, if the limit was a site's cap, allow another site.",
  },
  'memory-limit': {
    blame: 'task',
    advice: 'The task used more memory than it may. Ask for more with --mem.',
  },
  'disk-limit': {
    blame: 'task',
    advice:
      'The task wrote more than the site allows. Write less, or ask for a higher limits.task_disk there.',
  },
  'process-limit': {
    blame: 'task',
    advice: 'The task ran too many processes. Start fewer, or ask for a higher limits.task_processes there.',
  },
  'output-refused': {
    blame: 'task',
    advice:
      'An output could not come back whole. Wait for what writes it, copy what a link points to, or pack it with tar.',
  },
  'setup-failed': {
    blame: 'site-before-start',
    advice: "The site could not set up the sandbox or a tag. Tell the site's administrator.",
  },
  'staging-failed': {
    blame: 'site-before-start',
    advice: "The inputs could not be brought to the site. Tell the site's administrator.",
  },
  vanished: {
    blame: 'site',
    advice: 'The task disappeared without an exit code, as when a machine restarts. Run it again.',
  },
  'bad-result': { blame: 'site', advice: 'The result could not be collected intact. Run the task again.' },
  'host-silent': {
    blame: 'site',
    advice: 'The site stopped answering, so the task may or may not have run. Run it again if that is safe.',
  },
  'result-expired': {
    blame: 'site',
    advice: 'The site dropped the result before this gateway could collect it. Run the task again.',
  },
  evicted: {
    blame: 'site',
    advice:
      'Its machine was wanted for other work, or went away. Run it again, or split it into shorter tasks.',
  },
  'dependency-failed': {
    blame: 'nobody',
    advice: 'A job that it waited for did not succeed. Mend that one, and submit this one again.',
  },
  'not-deterministic': {
    blame: 'nobody',
    advice:
      'Sites gave different results, so --verify cannot judge them. Keep times, host names and unseeded random numbers out of the outputs.',
  },
  unverified: {
    blame: 'nobody',
    advice:
      'Every site that could run it has, and that is not enough for --verify. Run it again, now that they are rated, or allow more sites.',
  },
  unspecified: {
    blame: 'site',
    advice: 'The site gave a cause that this version does not know. Upgrade Intertie.',
  },
};
