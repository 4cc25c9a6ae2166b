import { resolve } from 'node:path';
import { UserError } from '@intertie/common';
import { loadConfig } from './config/load.ts';
import { startDaemon } from './daemon.ts';
import { openLog, untilSignalled } from './util/service.ts';

/** Runs a site's gateway until SIGTERM or SIGINT. Running tasks go on, and the next start finds them. */
export async function runDaemon(dir: string, runnerPath: string): Promise<void> {
  const siteDir = resolve(dir);
  const config = await loadConfig(siteDir);
  const log = openLog(config.log_level, { site: config.name });

  let end: (reason: NodeJS.Signals | Error) => void = () => undefined;
  const ended = new Promise<NodeJS.Signals | Error>((settle) => {
    end = settle;
  });
  const signalled = new AbortController();
  void untilSignalled().then((signal) => {
    end(signal);
    signalled.abort();
  });

  const starting = startDaemon({ siteDir, config, runnerPath, log, signal: signalled.signal, onHalted: end });
  // The handler is installed before the start has finished, because an unhandled SIGHUP would end the process.
  process.on('SIGHUP', () => {
    starting
      .then(({ reloader }) => reloader.reload())
      .catch((error) => log.error({ error: error.message }, 'the configuration was not reloaded'));
  });
  const daemon = await starting.catch((error) => {
    if (!signalled.signal.aborted) throw error;
  });
  if (!daemon) return;
  const reason = await ended;
  log.info({ reason: String(reason) }, 'gateway stopping');
  await daemon.stop();
  if (reason instanceof Error) {
    const advice = 'Nothing acknowledged is lost: mend the disk, and start the daemon again.';
    throw new UserError(`The store in ${siteDir} cannot be written (${reason.message}). ${advice}`);
  }
}
