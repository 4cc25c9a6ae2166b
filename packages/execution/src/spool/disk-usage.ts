import { execFile } from 'node:child_process';

/** The bytes that each path uses. Where inodes are scarcer than space, each inode counts as `bytesPerInode`. */
export function diskUsageOf(
  paths: string[],
  { bytesPerInode }: { bytesPerInode?: number } = {},
): Promise<number[]> {
  return new Promise((resolve) => {
    // du complains of files that vanish as it counts, and still gives the totals.
    execFile('du', ['-s0', bytesPerInode ? '--inodes' : '-B1', '--', ...paths], (_error, stdout) => {
      const lines = stdout.split('\0').map((line) => [line.slice(line.indexOf('\t') + 1), line] as const);
      const byPath = new Map(lines);
      resolve(paths.map((path) => Number.parseInt(byPath.get(path) ?? '0', 10) * (bytesPerInode ?? 1)));
    });
  });
}
