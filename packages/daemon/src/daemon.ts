// Starts and stops a gateway. `start` lists the phases, and startup/ has each phase's wiring.
import { Reloader } from './site/reload.ts';
import { serveApi } from './startup/api.ts';
import { createCore, startCore } from './startup/core.ts';
import type { DaemonOptions, Startup } from './startup/startup.ts';
import { openStorage } from './startup/storage.ts';
import { startRetention } from './startup/user-files.ts';

interface Daemon {
  reloader: Reloader;
  stop(): Promise<void>;
}

/** If the start fails, whatever it had already started is stopped again. */
export async function startDaemon(options: DaemonOptions): Promise<Daemon> {
  const stopSteps: (() => unknown)[] = [];
  const stopping = new AbortController();
  options.signal?.addEventListener('abort', () => stopping.abort());
  const stop = async (): Promise<void> => {
    // The signal goes first, because a step may wait for a write that is waiting for disk space.
    stopping.abort();
    for (const step of stopSteps.splice(0).reverse()) await step();
  };
  try {
    const reloader = await start({
      ...options,
      signal: stopping.signal,
      onStop: (step) => stopSteps.push(step),
    });
    return { reloader, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function start(startup: Startup): Promise<Reloader> {
  const { siteDir, config, log } = startup;
  const storage = await openStorage(startup);
  const core = await createCore(startup, storage);
  const monitoring = await startCore(startup, storage, core);
  const userFiles = startRetention(startup, storage, core, monitoring.disk);
  const { administration, users, siteQueries, sharing } = core.gateway;
  const reloader = new Reloader(siteDir, config, core.engine, administration, users, log);
  const api = await serveApi(startup, storage, core, monitoring, userFiles, reloader);

  const { takesGuests } = siteQueries.profile();
  log.info({ peerId: storage.self, addresses: core.network.addresses(), api, takesGuests }, 'gateway ready');
  const unknownSites = administration.unknownNames();
  if (unknownSites.length > 0) log.warn({ unknownSites }, 'the rules name sites that are not members');
  if (sharing.drain) log.warn('the site is drained, until `intertie resume`');
  return reloader;
}
