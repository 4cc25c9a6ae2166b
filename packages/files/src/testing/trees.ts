import { blobOf } from '../blobs/blob-store.ts';
import { encodeTree } from '../blobs/manifests.ts';

export const MTIME_US = 1_600_000_000_123_456;

/** `files` maps each path beneath the root to its text, or to the fields of its entry and perhaps a `text`. */
export function treeOf(files) {
  const contents = new Map();
  const add = (bytes) => {
    contents.set(blobOf(bytes).hash, bytes);
    return blobOf(bytes);
  };
  const entries = Object.entries({ '': {}, ...files }).map(([path, given]) => {
    const { text, ...fields } = typeof given === 'string' ? { text: given } : given;
    const content = text === undefined ? undefined : add(Buffer.from(text));
    return { path: path ? `root/${path}` : 'root', executable: false, mtimeUs: MTIME_US, content, ...fields };
  });
  const { set, manifest } = encodeTree(entries);
  add(manifest);
  return { set: { ...set, isTree: true }, contents };
}
