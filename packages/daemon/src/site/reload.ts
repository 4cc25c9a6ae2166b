import type { ReloadInfo } from '@intertie/api';
import type { Administration, Users } from '@intertie/core';
import pLimit from 'p-limit';
import type { Logger } from 'pino';
import { loadConfig } from '../config/load.ts';
import { applyReloadable, differences } from '../config/reloadable.ts';
import type { Config } from '../config/schema.ts';
import { ADMIN } from '../config/secrets.ts';
import { rulesOf } from '../config/sharing.ts';
import type { Engine } from '../engine/engine.ts';

/** Brings a running daemon's `config` up to date with its file, as far as can be done without a restart. */
export class Reloader {
  readonly #oneAtATime = pLimit(1);

  constructor(
    private readonly siteDir: string,
    private readonly config: Config,
    private readonly engine: Engine,
    private readonly administration: Administration,
    private readonly users: Users,
    private readonly log: Logger,
  ) {}

  /** If the file is not valid, the reload fails and changes nothing. */
  reload(): Promise<ReloadInfo> {
    return this.#oneAtATime(async () => {
      const { config, engine, log } = this;
      const [before, fresh] = [{ ...config }, await loadConfig(this.siteDir)];
      applyReloadable(config, fresh);
      await engine.request(() => this.administration.applyRules(rulesOf(config)));
      const info = {
        changed: differences(before, config),
        needRestart: differences(config, fresh),
        ...this.#unknownNames(),
      };
      log.info(info, 'configuration reloaded');
      return info;
    });
  }

  /** A rule with a mistyped name applies to nobody, so the administrator is told of such names. */
  #unknownNames(): Pick<ReloadInfo, 'unknownSites' | 'unknownUsers'> {
    const { administration, users } = this;
    const { forwarding } = this.config;
    const known = new Set([ADMIN, ...users.all().map(({ name }) => name)]);
    const named = [
      ...Object.keys(forwarding.users),
      ...Object.values(forwarding.groups).flatMap((group) => group.users),
    ];
    return {
      unknownSites: administration.unknownNames(),
      unknownUsers: [...new Set(named)].filter((name) => !known.has(name)),
    };
  }
}
