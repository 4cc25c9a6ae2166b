import type { Client } from '@intertie/api';
import { BACKENDS, type Finding, ok } from '@intertie/execution';
import type { Command } from 'commander';
import { define, JSON_OPTION } from '../arguments/define.ts';
import { duration } from '../arguments/values.ts';
import { checkAddresses, checkPartner, checkPartnerVersion } from '../doctor/network-checks.ts';
import { Prober } from '../doctor/probe.ts';
import { checkRollback } from '../doctor/rollback-check.ts';
import {
  checkBackend,
  checkDrain,
  checkMemoryLimit,
  checkSandbox,
  checkSharedInputs,
  checkSpool,
  checkTag,
} from '../doctor/site-checks.ts';
import { checkSuspensions } from '../doctor/suspension-check.ts';
import { connect } from '../gateway/connection.ts';
import { print, printJson } from '../terminal/print.ts';

const PATIENCE_MS = 120_000;

/** The checks run side by side, and are reported in order. */
async function* examine(client: Client, patienceMs: number): AsyncGenerator<Finding> {
  const [site, peers, prober] = [await client.site(), await client.peers(), new Prober(client, patienceMs)];
  yield* checkRollback(site);
  yield* checkDrain(site);
  yield* await checkSuspensions(client);
  const definition = BACKENDS.find(({ kind }) => kind === site.backend.kind);
  const backend = await checkBackend(prober, site, Object.keys(definition?.sections ?? {}));
  if (backend) yield backend;
  const own =
    (await definition?.doctor?.check?.({
      tags: site.tags,
      workers: () => client.workers().catch(() => undefined),
    })) ?? [];
  // Where no job runs, the others would only fail for the same reason.
  const local =
    backend?.verdict === 'ok'
      ? [
          checkSandbox(prober, site),
          checkSpool(prober, site),
          checkSharedInputs(prober),
          checkMemoryLimit(prober, definition?.doctor?.memoryLimitCure),
          ...own,
          ...site.tags
            .filter((tag) => !own.some(({ check }) => check === `tag ${tag}`))
            .map((tag) => checkTag(prober, tag)),
        ]
      : [];
  yield* await Promise.all([
    ...local,
    checkAddresses(site),
    ...peers.map((peer) =>
      peer.connected && !site.forwardsTo.includes(peer.name)
        ? ok(
            `partner ${peer.name}`,
            "It is connected. This site's forwarding rules keep your jobs from it, so no test job was sent.",
          )
        : checkPartner(prober, peer),
    ),
    ...peers.flatMap(checkPartnerVersion),
  ]);
}

export function addDoctorCommand(program: Command): void {
  define(
    program,
    'doctor',
    'Check this site with real test jobs, and say how to mend what is wrong. It exits with 1 if a check failed.',
    ['doctor', 'doctor --timeout 20m'],
  )
    .option('--timeout <duration>', 'how long each test job may wait and run (default: 2m)', duration)
    .option(...JSON_OPTION)
    .action(async ({ timeout = PATIENCE_MS, json }, command) => {
      const findings: Finding[] = [];
      for await (const finding of examine(await connect(command), timeout)) {
        const { verdict, check, text, cure } = finding;
        findings.push(finding);
        if (!json)
          print(`${verdict.padEnd(7)}  ${check}: ${text}`, ...(cure ? [`${''.padEnd(7)}  ${cure}`] : []));
      }
      if (json) printJson(findings);
      process.exitCode = Number(findings.some(({ verdict }) => verdict === 'failed'));
    });
}
