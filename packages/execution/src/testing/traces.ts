import { readFileSync } from 'node:fs';
import { codecs } from '@intertie/protocol';

export const ADA = { user: 'ada', uid: 5001, group: 'lab', gid: 600, home: '/home/ada', shell: '/bin/bash' };

/** A traced task's trace, and the text of each file that it wrote, by its absolute path. */
export function readOutputs(blobStore, outputs) {
  const read = ({ hash }) => readFileSync(blobStore.pathOf(hash));
  const { entries } = codecs.manifest.decode(read(outputs.manifest));
  const output = (name) => read(entries.find(({ path }) => path === name).content);
  const trace = codecs.trace.decode(output('trace'));
  const files = trace.written.filter(({ content, hardLink }) => content && !hardLink);
  const texts = files.map(({ path, content }) => [`/${path}`, output(`files/${content.hash}`).toString()]);
  return { trace, texts: Object.fromEntries(texts), outputNames: entries.map(({ path }) => path) };
}
