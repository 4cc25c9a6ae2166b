// A home directory, scratch space and a site's software, in a temporary directory that each test gets anew.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { encodeTree } from '@intertie/files';
import { codecs } from '@intertie/protocol';
import { afterEach, beforeEach, vi } from 'vitest';
import { concat } from '../../files/hash.ts';
import { withAllowed } from '../allow/allow.ts';
import { readRules } from '../allow/read-rules.ts';
import { readUserPolicy, saveUserPolicy } from '../allow/user-policy.ts';
import { takeSnapshot } from '../snapshot/take-snapshot.ts';

export const PRIVATE_KEY = `-----BEGIN OPENSSH ${'PRIVATE'} KEY-----\n${'b3BlbnNzaC1rZXk'.repeat(10)}\n`;

let root = '';

export function useScratchHome(): void {
  beforeEach(() => {
    root = realpathSync(mkdtempSync(join(tmpdir(), 'travel-')));
    vi.stubEnv('HOME', at('home'));
    vi.stubEnv('XDG_CACHE_HOME', '');
    mkdirSync(at('home/job'), { recursive: true });
  });
  afterEach(() => rmSync(root, { recursive: true }));
}

export function at(name: string): string {
  return name === '' ? root : `${root}/${name}`;
}

/** A content of "-> TARGET" makes a link, and "@/" in a content stands for the temporary directory. */
export function make(files: Record<string, string>): void {
  for (const [name, given] of Object.entries(files)) {
    const content = given.replaceAll('@/', `${root}/`);
    mkdirSync(dirname(at(name)), { recursive: true });
    if (content.startsWith('-> ')) symlinkSync(content.slice(3), at(name));
    else writeFileSync(at(name), content, { mode: content.startsWith('#!') ? 0o755 : 0o644 });
  }
}

export function allow(names: string[], limits = {}): void {
  const policy = readUserPolicy();
  saveUserPolicy({ ...policy, allowed: withAllowed(policy.allowed, names.map(at), limits).all });
}

export function rulesOf(policy = {}): ReturnType<typeof readRules> {
  return readRules({ exported: [], neverLeave: [], shared: [], nodeLocal: [], optionTags: {}, ...policy });
}

export function snapshotOfJob(
  script: string,
  { policy = {}, env = {}, ...rest } = {},
): ReturnType<typeof takeSnapshot> {
  const log = at('home/job/slurm-1.out');
  return takeSnapshot({
    workDir: at('home/job'),
    script: script.replaceAll('@/', `${root}/`),
    arguments: [],
    env: { HOME: at('home'), PATH: '/usr/bin:/bin', ...env },
    logs: { stdout: log, stderr: log },
    scriptKey: 'script',
    rules: rulesOf(policy),
    ...rest,
  });
}

/** All that a host would receive: the text of each sent file, or else what kind of entry it is shown. */
export async function received(
  taken: Awaited<ReturnType<typeof takeSnapshot>>,
): Promise<Record<string, string>> {
  if ('kind' in taken) throw new Error(JSON.stringify(taken));
  const shown: Record<string, string> = {};
  for (const tree of taken.trees) {
    const content = await tree.read();
    const { entries } = codecs.treeManifest.decode(encodeTree(content.entries).manifest);
    const texts = new Map<string, string>();
    for await (const { hash, chunks } of content.readBlobs(
      new Set(entries.map((entry) => entry.content?.hash ?? '')),
    ))
      texts.set(hash, (await concat(chunks)).toString('utf8', 0, 200));
    for (const { path, content: blob, link, unsentBytes, unlisted } of entries) {
      const kind = link
        ? `-> ${link}`
        : unsentBytes !== undefined
          ? 'unsent'
          : unlisted
            ? 'unlisted'
            : 'listed';
      shown[(tree.path + path.slice('root'.length)).replace(`${root}/`, '')] =
        texts.get(blob?.hash ?? '') ?? kind;
    }
  }
  return shown;
}
