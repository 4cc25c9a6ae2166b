import type { ReasonWording } from './wording.ts';

/** A host may choose the path, so only one that needs no quotes is put into a command. */
function allowCommand(path: string): string {
  return /^[\w./+@-]+$/.test(path) ? `\`intertie allow ${path}\`` : '`intertie allow` on it';
}

/** Reasons that lie in the rules for what may leave, and for what may come back. */
export const SNAPSHOT_REASONS = {
  'directory-not-allowed': (path) => ({
    reason: `It runs in ${path}, which is in no allowed directory.`,
    cure: `If partners may read and change that directory, run ${allowCommand(path)}.`,
  }),
  'not-allowed': (path) => ({
    reason: `It uses ${path}, which is in no allowed directory.`,
    cure: `If partners may read it, run ${allowCommand(path)}. For many files, allow their directory.`,
  }),
  'not-allowable': (path) => ({
    reason: `It uses ${path}, which no user can allow.`,
    cure: "Let the job run in, and use, only directories within your home or your scratch space. The site's administrator can export the site's software.",
  }),
  excluded: (path) => ({
    reason: `It uses ${path}, which you have kept back with --except, under this name or another.`,
    cure: 'If partners may read it, remove its directory with `intertie allow --remove`, and allow that anew.',
  }),
  'may-be-excluded': (path) => ({
    reason: `It uses ${path}, a hard link that may name one of the many files that never leave.`,
    cure: 'Put a copy of the file in its place.',
  }),
  'never-leaves': (path) => ({ reason: `It uses ${path}, which this site lets no job take to a partner.` }),
  credential: (path) => ({
    reason: `It uses ${path}, which is a credential, or holds a password, a token or a key.`,
    cure: 'If the job does not need the secret, move that to a file which the job does not read.',
  }),
  'own-files': (path) => ({ reason: `It uses ${path}, which is one of Intertie's own files.` }),
  'no-common-site': (path) => ({
    reason: `It uses ${path}, and no partner may receive both that and its other files.`,
    cure: 'Give those directories a site in common, with `intertie allow --sites`.',
  }),
  unreadable: (path) => ({ reason: `It uses ${path}, which you may not read.` }),
  'not-public': (path) => ({ reason: `It uses ${path}, a file of the system that not everybody may read.` }),
  'odd-entry': (path) => ({
    reason: `It lists ${path}, which holds a socket, a pipe, a device, or a name that is too long or not UTF-8.`,
    cure: 'Remove or rename that entry.',
  }),
  'too-many-entries': (path) => ({
    reason: `It lists ${path}, which holds more entries than a copy can be shown.`,
    cure: 'Spread its files over several directories.',
  }),
  'cannot-mount': (path) => ({
    reason: `It runs or keeps its log in ${path}, which a copy cannot be given.`,
    cure: 'Make sure that the directory exists, and choose one of your own.',
  }),
  'too-many-trees': (limit) => ({
    reason: `Its files and its software lie in more than ${limit} separate places.`,
  }),
  'writes-not-allowed': (path) => ({
    reason: `It writes ${path}, which is in no directory that is allowed for its partners.`,
    cure: 'If partners may read and write there, run `intertie allow` on that directory.',
  }),
  'link-leads-out': (path) => ({
    reason: `It leaves the link ${path}, which may lead to a place that no partner may change.`,
    cure: 'Remove the link before the script ends, or make it with `ln -sr` to a file in an allowed directory.',
  }),
  'log-is-link': (path) => ({
    reason: `Its log ${path} is a link, and a partner's text is written through no link.`,
    cure: 'Remove the link, or give --output the real path.',
  }),
  'writes-dot-file': (path) => ({
    reason: `It writes ${path}, and no partner may change the dot files of a home directory.`,
  }),
  'writes-software': (path) => ({
    reason: `It writes ${path}, and no partner may change installed software.`,
    cure: 'Install packages before you submit the job.',
  }),
  'writes-version-control': (path) => ({
    reason: `It writes ${path}, and no partner may change the files of version control.`,
    cure: 'Commit after the job, or in a job of its own. With GIT_OPTIONAL_LOCKS=0, `git status` writes nothing.',
  }),
} satisfies Record<string, ReasonWording>;
