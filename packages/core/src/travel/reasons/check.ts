import type { ReasonWording } from './wording.ts';

const OWN_FILE = 'Let each job write a file of its own, with `>` first, and join those files afterwards.';

/** Reasons for which a copy's result is dropped. */
export const CHECK_REASONS = {
  'not-sent': (path) => ({
    reason: `It needed ${path}, which its copy had not been sent.`,
    cure: 'Nothing is needed: the next copy of this script gets it.',
  }),
  'input-changed': (path) => ({ reason: `${path} changed while the copy ran.` }),
  'listing-changed': (path) => ({ reason: `It listed ${path}, whose names changed while the copy ran.` }),
  appeared: (path) => ({
    reason: `It looked for or made ${path}, which appeared at home while the copy ran.`,
  }),
  'other-rights': (path) => ({
    reason: `It uses ${path}, for which you have other permissions than its owner.`,
  }),
  'system-file': (path) => ({
    reason: `It uses ${path}, a file of this site's system that a partner does not have.`,
    cure: "If partners may read it, the site's administrator can add it to `export` under [travel].",
  }),
  'cannot-check': (path) => ({
    reason: `It looked for ${path}, and a login node cannot tell whether a compute node has that.`,
    cure: "The site's administrator can add its file system to `shared` or `node_local` under [travel].",
  }),
  'missed-device': (path) => ({
    reason: `It looked for a device in ${path} that its copy lacked, and that a compute node may have.`,
    cure: 'If it needs GPUs, ask for them with --gpus or --gres.',
  }),
  network: (address) => ({
    reason: `It reached for the network (${address}), and a copy has none.`,
    cure: 'Download what it needs before you submit it.',
  }),
  socket: (path) => ({ reason: `It called the service at ${path}, which a copy cannot reach.` }),
  untraceable: (what) => ({
    reason: `It did something whose effect cannot be checked or delivered: ${what}.`,
  }),
  'changed-in-place': (path) => ({
    reason: `It appended to ${path} or changed it in place, and another job may share that file.`,
    cure: OWN_FILE,
  }),
  'locked-file': (path) => ({ reason: `It locked ${path}, which another job may share.`, cure: OWN_FILE }),
  'git-index': (path) => ({
    reason: `It read ${path}, as \`git status\` and \`git diff\` do, and that index matches only home's own files.`,
    cure: 'Run that command before you submit. `git rev-parse HEAD`, `git log` and `git describe` without --dirty travel.',
  }),
  'home-refuses': (path) => ({ reason: `It writes ${path}, which you may not do at home.` }),
  refused: (path) => ({ reason: `Its copy was refused a change to ${path} that home may allow.` }),
  'other-owner': (path) => ({
    reason: `It changes ${path}, which belongs to another user.`,
    cure: 'Let the script remove that file before it writes it.',
  }),
  'own-rights': (path) => ({
    reason: `It moves, replaces or duplicates ${path}, whose ACL or group a delivery would lose.`,
  }),
  'hard-linked': (path) => ({
    reason: `It changes ${path}, which has other hard links.`,
    cure: 'Let the script remove that file before it writes it.',
  }),
  'uses-log': (path) => ({ reason: `It moves, changes or reads back its own log, ${path}.` }),
  'compiled-elsewhere': () => ({
    reason: "It ran a compiler on a partner that may have another kind of CPU than this site's.",
    cure: 'Nothing is needed: the next copy of this script goes only to the same kind of CPU.',
  }),
  'copy-failed': (code) => ({
    reason: `Its copy exited with code ${code}, and only a success is delivered.`,
  }),
  'copy-fault': (what) => ({
    reason: `A program of its copy met ${what}, and the partner's machine may be the cause.`,
  }),
  incomplete: () => ({ reason: 'The partner stopped its copy, or could not record all that it did.' }),
  'too-many-files': () => ({ reason: 'Its copy touched more paths than can be checked.' }),
  'bad-trace': (path) => ({ reason: `What the partner reported of ${path} cannot be true.` }),
  'check-failed': (error) => ({
    reason: `Its result could not be compared with the files at home: ${error}.`,
  }),
} satisfies Record<string, ReasonWording>;
