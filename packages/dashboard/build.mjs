import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const FONT = 'node_modules/@fontsource-variable/inter';

/** Writes the files that the daemon serves, and the font's licence. */
export async function buildDashboard(outdir) {
  await cp(here('static'), outdir, { recursive: true });
  await Promise.all([
    cp(here(`${FONT}/files/inter-latin-wght-normal.woff2`), join(outdir, 'inter.woff2')),
    cp(here(`${FONT}/LICENSE`), join(outdir, 'inter-licence.txt')),
    build({
      entryPoints: [here('src/main.tsx'), here('src/styles/index.css')],
      entryNames: 'page',
      outdir,
      bundle: true,
      minify: true,
      format: 'esm',
      target: ['chrome123', 'firefox120', 'safari17.5'],
      external: ['inter.woff2'],
      logLevel: 'warning',
    }),
  ]);
}
