import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { type BuildResult, build } from 'esbuild';

const SOURCE = 'packages/dashboard';
export const FONT_FILE = `${SOURCE}/node_modules/@fontsource-variable/inter/files/inter-latin-wght-normal.woff2`;

/** Writes the files that the daemon serves. */
export async function buildDashboard(outdir: string): Promise<BuildResult<{ metafile: true }>> {
  await cp(`${SOURCE}/static`, outdir, { recursive: true });
  await cp(FONT_FILE, join(outdir, 'inter.woff2'));
  await cp(join(FONT_FILE, '../../LICENSE'), join(outdir, 'inter-licence.txt'));
  return build({
    entryPoints: [`${SOURCE}/src/main.tsx`, `${SOURCE}/src/styles/index.css`],
    entryNames: 'page',
    outdir,
    bundle: true,
    minify: true,
    format: 'esm',
    target: ['chrome123', 'firefox120', 'safari17.5'],
    external: ['inter.woff2'],
    metafile: true,
    logLevel: 'warning',
  });
}
