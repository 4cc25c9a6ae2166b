import type { ReasonWording } from './wording.ts';

/** Reasons that lie in a job's script, options or variables. */
export const SUBMISSION_REASONS = {
  'several-nodes': () => ({ reason: 'It asks for several nodes, and a copy runs on one.' }),
  heterogeneous: () => ({ reason: 'It is a heterogeneous job, and a copy has only one part.' }),
  'within-job': () => ({
    reason: 'It was submitted from within another job, where no agent can outlive that job.',
    cure: 'Submit it from a login node.',
  }),
  'not-understood': (what) => ({
    reason: `Intertie cannot tell what sbatch makes of ${what}, so it submitted the job as it is.`,
  }),
  'home-option': (option) => ({
    reason: `It has ${option}, which a copy cannot obey exactly.`,
    cure: 'If the job does not need that, leave it out.',
  }),
  'login-environment': (option) => ({
    reason: `With ${option}, its variables come from a login on the compute node, which no copy can repeat.`,
    cure: 'Leave that out, or give --export=ALL,NAME=VALUE.',
  }),
  'unmapped-option': (option) => ({
    reason: `It depends on ${option}, which has a meaning only at this site.`,
    cure: `The site's administrator can name the tags that stand for "${option}", in option_tags under [travel].`,
  }),
  'asks-about-itself': (program) => ({
    reason: `Its script mentions ${program}, by which scripts find their own path, so it was submitted as it is.`,
    cure: 'Use $SLURM_SUBMIT_DIR or a fixed path in its place.',
  }),
  'no-interpreter': (path) => ({
    reason: `Its first line names ${path}, which is no program on the login node.`,
  }),
  'large-submission': () => ({
    reason: 'Its script or its environment is too large to be wrapped.',
    cure: 'Move the data to a file that the script reads.',
  }),
  'secret-variable': (name) => ({
    reason: `Its variable ${name} looks like a secret, and the job may depend on it.`,
    cure: `Run \`intertie allow --omit-variable ${name}\` if no job needs it, or \`intertie allow --send-variable ${name}\` if partners may see it.`,
  }),
  'secret-in-submission': (place) => ({
    reason: `There seems to be a password, a token or a key in ${place}.`,
    cure: 'If the job does not need the secret, take it out.',
  }),
  'log-pattern': (pattern) => ({
    reason: `Versions of Slurm differ on the name that they give to the log ${pattern}.`,
    cure: 'Use only %j, %A, %a, %x, %u and %N, in a directory whose path has no "%" or backslash.',
  }),
  'unwritable-log': (path) => ({
    reason: `Its log ${path} is no file that you can write.`,
    cure: 'Make its directory before you submit the job, since Slurm does not.',
  }),
  'early-signal': () => ({
    reason: 'With its --signal and its time limit, it is signalled as soon as it starts.',
  }),
  'slurm-command': (program) => ({ reason: `It runs ${program}, and a copy cannot reach Slurm.` }),
  'srun-differs': (what) => ({
    reason: `It uses srun with ${what}, and a copy cannot do exactly what Slurm then does.`,
    cure: 'A step of one task needs no srun: call its program directly.',
  }),
} satisfies Record<string, ReasonWording>;
