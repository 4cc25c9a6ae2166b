import { closeSync, existsSync, readdirSync, readFileSync } from 'node:fs';

const STANDARD_STREAMS = 3;
const CLOSE_ON_EXEC = 0o2000000;

/**
 * Closes every descriptor that this process inherited, apart from the standard streams. The runner would otherwise pass
 * the daemon's store on to tasks, since LevelDB opens it without close-on-exec. An agent would hold the locks and pipes
 * of the script that called sbatch. All that Node.js opens for itself has that flag.
 */
export function closeInheritedFiles(): void {
  for (const descriptor of readdirSync('/proc/self/fd').map(Number)) {
    if (descriptor >= STANDARD_STREAMS && survivesExec(descriptor)) closeSync(descriptor);
  }
}

function survivesExec(descriptor: number): boolean {
  const info = `/proc/self/fdinfo/${descriptor}`;
  // The listing's own descriptor is in the listing, and closed by now.
  if (!existsSync(info)) return false;
  const flags = /^flags:\s*(\d+)/m.exec(readFileSync(info, 'utf8'))?.[1] ?? '0';
  return (Number.parseInt(flags, 8) & CLOSE_ON_EXEC) === 0;
}
