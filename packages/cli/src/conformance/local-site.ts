import { createHmac } from 'node:crypto';
import { resolve } from 'node:path';
import { type Client, endpointOf } from '@intertie/api';
import { quoted, UserError } from '@intertie/common';
import { INTERTIE } from '../process/own-programs.ts';

const INVITATION_MS = 3_600_000;
const JOBS_SEARCHED = 10_000;
const CANCEL_TIMEOUT_MS = 15_000;

/** Drives the gateway under test when it is given by --dir: invites the suite, submits its jobs, and cleans up. */
export class LocalSite {
  readonly #jobName = `conformance-${process.pid}-${Date.now()}`;

  constructor(
    private readonly client: Client,
    private readonly dir: string,
  ) {}

  /** The seed never changes, so that the site and its partners see one test peer instead of a new one each run. */
  keySeed(): Uint8Array {
    return createHmac('sha256', endpointOf(this.dir).token).update('conformance').digest();
  }

  submitCommand(): string {
    const intertie = quoted(...INTERTIE);
    const job = `--name ${this.#jobName} --forward --platform any --needs "$CONFORMANCE_TAG" --in input.txt --out output.txt`;
    return `exec ${intertie} run --dir ${quoted(resolve(this.dir))} ${job} -- cp input.txt output.txt`;
  }

  async invite(name: string): Promise<string> {
    const { client } = this;
    if ((await client.site()).addresses.length === 0)
      throw new UserError(
        'This site only dials out, so the suite cannot reach it. Set network.listen, on 127.0.0.1 if need be.',
      );
    const sameName = (await client.peers()).find((peer) => peer.name === name);
    if (sameName?.connected)
      throw new UserError(
        `A member called ${name} is connected, so another run is under way. Wait for it to end.`,
      );
    // A run that was killed has left its member behind, and that member keeps its name.
    return (await client.invite(INVITATION_MS, 'site', sameName ? undefined : name)).token;
  }

  async cleanUp(identities: readonly string[]): Promise<void> {
    const { client } = this;
    for (const { peerId } of await client.peers())
      if (identities.includes(peerId)) await client.removePeer(peerId);
    const jobs = (await client.jobs(JOBS_SEARCHED)).filter(({ name }) => name === this.#jobName);
    for (const { id } of jobs.filter(({ finishedAt }) => !finishedAt)) {
      await client.cancel(id);
      await client.job(id, CANCEL_TIMEOUT_MS);
    }
    if (jobs.length > 0) await client.remove({ jobs: jobs.map(({ id }) => id) });
  }
}
