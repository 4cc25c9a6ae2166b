import { SITE_FILES } from '@intertie/common';
import { AuditReader } from '../audit/audit-reader.ts';
import { packSite } from '../backup/pack.ts';
import { LoadMonitor } from '../dashboard/load-monitor.ts';
import { SignIn } from '../dashboard/sign-in.ts';
import { TaskReports } from '../dashboard/task-reports.ts';
import { UsageTotalsReport } from '../dashboard/usage-totals.ts';
import { EventHub } from '../events/event-hub.ts';
import { requireAuthentication } from '../http/authenticate.ts';
import { requireJobOwner } from '../http/job-access.ts';
import { listen } from '../http/listen.ts';
import { openapiRoutes } from '../http/openapi.ts';
import type { Routes } from '../http/route-options.ts';
import { accountRoutes } from '../http/routes/account.ts';
import { auditRoutes } from '../http/routes/audit.ts';
import { dashboardRoutes, signInRoutes } from '../http/routes/dashboard.ts';
import { eventRoutes } from '../http/routes/event.ts';
import { jobRoutes } from '../http/routes/job.ts';
import { monitoringRoutes } from '../http/routes/monitoring.ts';
import { pageRoutes } from '../http/routes/page.ts';
import { peerRoutes } from '../http/routes/peer.ts';
import { resultRoutes } from '../http/routes/result.ts';
import { siteRoutes, suspensionRoutes, workerRoutes } from '../http/routes/site.ts';
import { storageRoutes } from '../http/routes/storage.ts';
import { submitRoutes } from '../http/routes/submit.ts';
import { systemImageRoutes, travelPolicyRoutes } from '../http/routes/travel-policy.ts';
import { travelReportRoutes } from '../http/routes/travel-report.ts';
import { uploadRoutes } from '../http/routes/upload.ts';
import { userRoutes } from '../http/routes/user.ts';
import { createServer } from '../http/server.ts';
import { JobControl } from '../jobs/job-control.ts';
import { JobStatus } from '../jobs/job-status.ts';
import { JobOutputs } from '../jobs/results/job-outputs.ts';
import { TaskLogs } from '../jobs/results/task-logs.ts';
import { JobChecker } from '../jobs/submit/job-checker.ts';
import { JobEstimator } from '../jobs/submit/job-estimator.ts';
import { JobSubmitter } from '../jobs/submit/job-submitter.ts';
import { RerunBuilder } from '../jobs/submit/rerun.ts';
import { SpecBuilder } from '../jobs/submit/spec-builder.ts';
import { Membership } from '../peers/membership.ts';
import { PeerDirectory } from '../peers/peer-directory.ts';
import { Drain } from '../site/drain.ts';
import { PoolWorkers } from '../site/pool-workers.ts';
import type { Reloader } from '../site/reload.ts';
import { SiteStatus } from '../site/site-status.ts';
import { SuspensionReview } from '../site/suspensions.ts';
import { TravelPolicies } from '../site/travel-policy.ts';
import { ReportIntake } from '../travel/report-intake.ts';
import { SlurmJobStatus } from '../travel/slurm-job-status.ts';
import { AccountLogin } from '../users/account-login.ts';
import { AccountTokens } from '../users/account-tokens.ts';
import { UserAccounts } from '../users/accounts.ts';
import type { Core, Monitoring } from './core.ts';
import { type Startup, writeWhileRunning } from './startup.ts';
import type { Storage } from './storage.ts';
import type { UserFiles } from './user-files.ts';

/** Connects the HTTP API's routes to their handlers, and listens. Returns the URL for local commands. */
export async function serveApi(
  startup: Startup,
  storage: Storage,
  core: Core,
  { health, metrics }: Monitoring,
  userFiles: UserFiles,
  reloader: Reloader,
): Promise<string> {
  const { siteDir, config, log, onStop } = startup;
  const { store, reader, self, tokens, blobStores, manifests } = storage;
  const { engine, gateway, backend, network, traffic } = core;
  const { members, users, sharing, siteQueries, partners, invitations, rollbacks, administration } = gateway;
  const specs = new SpecBuilder(self, members, siteQueries, sharing);
  const jobs = new JobStatus(engine, reader, gateway.jobQueries, sharing, members);
  const peers = new PeerDirectory(engine, gateway.peerQueries, members, gateway.links, network, traffic);
  const site = new SiteStatus(
    self,
    health,
    network,
    specs,
    siteQueries,
    sharing,
    members,
    rollbacks,
    administration,
  );
  const membership = new Membership(engine, partners, invitations, core.joining, peers, !!backend.pool);
  const audit = new AuditReader(store, () => engine.read(() => siteQueries.underWay()), config.name);
  const signIn = new SignIn();
  const load = new LoadMonitor(siteQueries);
  onStop(() => load.stop());

  const addV1Routes = async (routes: Routes): Promise<void> => {
    siteRoutes(routes, site, reloader, new Drain(engine, administration, siteQueries, sharing));
    travelPolicyRoutes(routes, new TravelPolicies(config, backend, userFiles.images));
    systemImageRoutes(routes, userFiles.images, userFiles.cleanup);
    travelReportRoutes(
      routes,
      new ReportIntake(engine, store, gateway.slurmJobs),
      new SlurmJobStatus(engine, store, gateway.slurmJobs, gateway.travelTotals),
    );
    peerRoutes(routes, peers, membership);
    userRoutes(routes, new UserAccounts(engine, users, reader));
    accountRoutes(
      routes,
      new AccountLogin(config, backend, engine, users, reader, new AccountTokens(tokens.admin)),
    );
    workerRoutes(routes, new PoolWorkers(engine, gateway.workers, backend.pool));
    suspensionRoutes(routes, new SuspensionReview(engine, gateway.suspensions));
    addJobRoutes(routes, storage, core, userFiles, specs, jobs);
    storageRoutes(routes, userFiles.quotas, userFiles.removals, (withFiles) =>
      packSite({ siteDir, config, store, blobStores, manifests }, withFiles),
    );
    auditRoutes(routes, audit);
    signInRoutes(routes, signIn);
    dashboardRoutes(routes, load, new UsageTotalsReport(store, members), new TaskReports(reader, members));
    eventRoutes(routes, new EventHub(engine.notices, reader, jobs, peers, log));
    openapiRoutes(routes);
  };
  const server = createServer(log);
  requireAuthentication(server, tokens.admin, users, signIn, engine.notices);
  server.register(addV1Routes, { prefix: '/v1' });
  server.register(async (routes) => monitoringRoutes(routes, health, metrics, tokens.metrics));
  pageRoutes(server);
  onStop(() => server.close());
  const url = await listen(server, config.api, log);
  await writeWhileRunning(startup, SITE_FILES.url, url);
  return url;
}

function addJobRoutes(
  routes: Routes,
  { self, reader, blobStores, stdin }: Storage,
  { engine, gateway, backend, fileClient, results }: Core,
  { quotas, uploads, trees, images, remover }: UserFiles,
  specs: SpecBuilder,
  status: JobStatus,
): void {
  const { jobQueries, members, modular, fileAccess, idempotencyKeys: keys } = gateway;
  const checker = new JobChecker(specs, reader, gateway.users, gateway.validator, modular, quotas, images);
  const estimator = new JobEstimator(engine, checker, jobQueries, modular, members);
  const reruns = new RerunBuilder(reader, jobQueries, blobStores, uploads);
  const submitter = new JobSubmitter(
    engine,
    gateway,
    keys,
    jobQueries,
    checker,
    uploads,
    trees,
    reruns,
    status,
  );
  const logs = new TaskLogs(self, reader, results, backend, fileClient, jobQueries, fileAccess, members);

  requireJobOwner(routes, reader, submitter);
  submitRoutes(routes, checker, estimator, submitter, remover);
  jobRoutes(routes, status, new JobControl(engine, reader, gateway, jobQueries, status, stdin));
  uploadRoutes(routes, uploads, trees);
  resultRoutes(routes, new JobOutputs(reader, results, blobStores), logs, remover);
}
