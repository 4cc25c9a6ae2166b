import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { blobOf, encodeTree } from '@intertie/files';
import { once } from 'es-toolkit';

export const link = (target) => ({ link: target });

const FIELDS = Symbol('fields');
/** A file's content or a directory, with more fields for its entry. An unsent file has no content. */
export const having = (fields, thing = {}) => ({ [FIELDS]: fields, thing });
export const writable = (tree) => having({ writable: true }, tree);

/**
 * Stores trees as an upload would, and returns `Launch.mounts`. Each tree is a file's content, a `link`, or a
 * directory, which is an object of such things by their paths. Every file is executable.
 */
export async function storeMounts(blobStore, treesByPath) {
  const put = async (bytes) => {
    await blobStore.put(blobOf(bytes), [bytes]);
    return blobOf(bytes);
  };
  const mounts = [];
  for (const [path, tree] of Object.entries(treesByPath)) {
    const writable = tree[FIELDS]?.writable;
    const entries = new Map();
    const add = async (at, given) => {
      const thing = given[FIELDS] ? given.thing : given;
      if (at !== 'root' && !entries.has(posix.dirname(at))) await add(posix.dirname(at), {});
      const isFile = typeof thing === 'string' || Buffer.isBuffer(thing);
      const content = isFile ? await put(Buffer.from(thing)) : undefined;
      const target = isFile ? undefined : thing.link;
      entries.set(at, { path: at, content, executable: isFile, link: target, ...given[FIELDS] });
      if (!isFile && !target)
        for (const [name, each] of Object.entries(thing)) await add(`${at}/${name}`, each);
    };
    await add('root', writable ? tree.thing : tree);
    const { set, manifest } = encodeTree([...entries.values()]);
    await put(manifest);
    mounts.push({ path, tree: set, ...(writable && { writable }) });
  }
  return mounts;
}

/** An image with no shell and no library. Its one program is a static busybox, which is run as /busybox TOOL. */
export const bareImage = once(() => ({ busybox: readFileSync('/bin/busybox') }));

export const busyboxImage = once(() => {
  const tools = execFileSync('/bin/busybox', ['--list'], { encoding: 'utf8' }).trim().split('\n');
  return { ...bareImage(), ...Object.fromEntries(tools.map((tool) => [`bin/${tool}`, link('/busybox')])) };
});
