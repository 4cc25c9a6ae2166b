import { setTimeout as sleep } from 'node:timers/promises';
import {
  ApiError,
  backupRequest,
  quotaInfo,
  type RemovalInfo,
  removalInfo,
  removalRequest,
} from '@intertie/api';
import type { JobId, KeepReason } from '@intertie/core';
import type { FastifyRequest } from 'fastify';
import * as z from 'zod';
import { packSite } from '../../backup/pack.ts';
import { ADMIN } from '../../config/secrets.ts';
import { jobWithId } from '../../jobs/lookup.ts';
import { ownerOf } from '../../store/job-reader.ts';
import { FOR_ADMIN, isKnown } from '../../users/caller.ts';
import { bytesReply } from '../file-schemas.ts';
import type { Routes } from '../route-options.ts';
import type { Services } from '../services.ts';

/** With a long history a sweep takes longer than anyone should wait. */
const SWEEP_PATIENCE_MS = 5_000;

export function storageRoutes(routes: Routes, services: Services): void {
  const { quotas, intake, sweeper, parts } = services.storage;

  routes.get(
    '/quotas',
    {
      schema: {
        summary: "Show the caller's use of the spool, or everyone's to an administrator",
        response: { 200: z.array(quotaInfo) },
      },
    },
    async ({ user, isAdmin }) => {
      const users = new Set([user, ...(isAdmin ? await quotas.users() : [])]);
      const all = [];
      for (const name of [...users].sort()) all.push(await quotas.describe(name));
      return all;
    },
  );

  routes.post(
    '/removals',
    {
      schema: {
        summary: 'Remove finished jobs with their files',
        body: removalRequest,
        response: { 200: removalInfo },
      },
    },
    async (request) => {
      const { jobs, uploads } = request.body;
      if (uploads) await intake.abandon(request.user);
      if (uploads && request.isAdmin)
        await intake.abandonAllBut((user) => isKnown(user, services.engine.gateway));
      const outcome = await removeJobs(services, request, jobs);
      if (!uploads && outcome.removed.length === 0) return { ...outcome, swept: true };
      return {
        ...outcome,
        swept: await Promise.race([sweeper.sweep(), sleep(SWEEP_PATIENCE_MS, false, { ref: false })]),
      };
    },
  );

  routes.post(
    '/backups',
    {
      ...FOR_ADMIN,
      schema: {
        summary: 'Download a backup of the site, as a tar archive',
        body: backupRequest,
        response: bytesReply,
      },
    },
    ({ body, user }, reply) => {
      // Whoever has a backup can be the site, which is more than any role gives.
      if (user !== ADMIN)
        throw new ApiError(
          403,
          "A backup holds the site's key, so it takes the site's admin.token. Use --dir.",
        );
      return reply
        .type('application/octet-stream')
        .send(packSite({ ...parts, inForce: services.config }, body.files));
    },
  );
}

async function removeJobs(
  { reader, storage }: Services,
  request: FastifyRequest,
  given: string[],
): Promise<Omit<RemovalInfo, 'swept'>> {
  const refused: RemovalInfo['refused'] = [];
  const owners = new Map<JobId, string>();
  for (const id of new Set(given)) {
    try {
      const job = await jobWithId(reader, id, request);
      const { record } = job;
      if (!('partOf' in record) || record.partOf === undefined) owners.set(record.id, ownerOf(job));
      else refused.push({ id, reason: `Job ${id} is a module of job ${record.partOf}. Remove that one.` });
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      refused.push({ id, reason: error.message });
    }
  }
  const kept = await storage.remover.remove([...owners.keys()]);
  for (const [id, reason] of kept) refused.push({ id: String(id), reason: wordsFor(id, reason) });
  const removed = [...owners].filter(([id]) => !kept.has(id));
  await storage.intake.dropLeftOvers(new Set(removed.map(([, owner]) => owner)));
  return { removed: removed.map(([id]) => String(id)), refused };
}

function wordsFor(id: JobId, reason: KeepReason): string {
  if (reason.kind === 'feeds')
    return `Job ${reason.job} has yet to take the outputs of job ${id}. Let it finish, or remove both.`;
  if (reason.kind === 'in-use') return `Job ${id} is being fetched or rerun. Try again when that is over.`;
  return `Job ${id} has not finished. Wait for it, or stop it with \`intertie cancel ${id}\`.`;
}
