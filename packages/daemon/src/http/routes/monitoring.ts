import * as api from '@intertie/api';
import { SITE_FILES } from '@intertie/common';
import * as z from 'zod';
import { isSameSecret } from '../../config/secrets.ts';
import { type Health, verdictOf } from '../../monitoring/health.ts';
import type { Metrics } from '../../monitoring/metrics.ts';
import { RequestError } from '../../util/request-error.ts';
import { forAnyone, type Routes } from '../route-options.ts';

const metricsReply = {
  description: "Prometheus's text format.",
  content: { 'text/plain': { schema: z.string() } },
};

/** These routes lie outside /v1, because scrapers and probes look at the root by default. */
export function monitoringRoutes(
  routes: Routes,
  health: Health,
  metrics: Metrics,
  metricsToken: string,
): void {
  const probes = [
    ['/healthz', 'Say whether the gateway works', () => health.liveness()],
    ['/readyz', 'Say whether the gateway can run a job here', () => health.readiness()],
  ] as const;
  for (const [path, summary, check] of probes) {
    const schema = { summary, response: { 200: api.healthInfo, 503: api.healthInfo } };
    routes.get(path, { config: { access: 'anyone' }, schema }, async (_request, reply) => {
      const verdict = verdictOf(await check());
      reply.status(verdict.ok ? 200 : 503).header('cache-control', 'no-store');
      return verdict;
    });
  }

  routes.get(
    '/metrics',
    forAnyone(`Give Prometheus metrics to the bearer of ${SITE_FILES.metricsToken}`, metricsReply),
    async ({ headers }, reply) => {
      if (!isSameSecret(headers.authorization ?? '', `Bearer ${metricsToken}`))
        throw new RequestError(
          'unauthenticated',
          `The token is missing or wrong. Use the site's ${SITE_FILES.metricsToken}.`,
        );
      const { contentType, text } = await metrics.scrape();
      return reply.type(contentType).send(text);
    },
  );
}
