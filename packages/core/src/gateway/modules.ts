import { Administration } from '../administration/administration.ts';
import { PartnerAdministration } from '../administration/partner-administration.ts';
import { AttemptTable } from '../attempts/attempt-table.ts';
import { GuestPrefetches } from '../attempts/guest-prefetches.ts';
import { GuestTable } from '../attempts/guest-table.ts';
import { Outbox } from '../attempts/outbox.ts';
import { PrefetchRequests } from '../attempts/prefetch-requests.ts';
import { AuditTrail } from '../audit/trail.ts';
import type { Capacity } from '../backend/backend.ts';
import { Context } from '../context/context.ts';
import type { Settings } from '../context/settings.ts';
import { Backlog } from '../estimates/backlog.ts';
import { CompetingJobs } from '../estimates/competing-jobs.ts';
import { Estimator } from '../estimates/estimator.ts';
import { FinishModel } from '../estimates/finish-model.ts';
import { WaitReasons } from '../estimates/wait-reasons.ts';
import { Admission } from '../handoff/admission.ts';
import { Cancellation } from '../handoff/cancellation.ts';
import { HomeAttempts } from '../handoff/home-attempts.ts';
import { Host } from '../handoff/host.ts';
import { Origin } from '../handoff/origin.ts';
import { OutcomeRecorder } from '../handoff/outcome-recorder.ts';
import { Rechecker } from '../handoff/rechecker.ts';
import { RestoreFence } from '../handoff/restore-fence.ts';
import { Settlement } from '../handoff/settlement.ts';
import { TermsPublisher } from '../handoff/terms-publisher.ts';
import { Verifier } from '../handoff/verifier.ts';
import { JobTable } from '../jobs/job-table.ts';
import { ResultTotals } from '../jobs/result-totals.ts';
import { Introductions } from '../joining/introductions.ts';
import { Invitations } from '../joining/invitations.ts';
import { Suspensions } from '../joining/suspensions.ts';
import { Links } from '../links/links.ts';
import { Availability } from '../matching/availability.ts';
import { Forecaster } from '../matching/forecaster.ts';
import { Matchmaker } from '../matching/matchmaker.ts';
import { SurvivalModel } from '../matching/survival.ts';
import { TransferGain } from '../matching/transfer-gain.ts';
import { Members } from '../membership/members.ts';
import { Users } from '../membership/users.ts';
import { Workers } from '../membership/workers.ts';
import { ModularJobs } from '../modular/modular-jobs.ts';
import { GroupOrders } from '../placement/group-orders.ts';
import { HomeQueueLimit } from '../placement/home-queue-limit.ts';
import { LinkPlanner } from '../placement/link-planner.ts';
import { Placer } from '../placement/placer.ts';
import { PrefetchPlanner } from '../placement/prefetch-planner.ts';
import { Reservations } from '../placement/reservations.ts';
import { DeadlineCalibration } from '../prediction/calibration.ts';
import { PeerDelays } from '../prediction/peer-delays.ts';
import { WaitHistory } from '../prediction/wait-history.ts';
import { FileAccess } from '../queries/file-access.ts';
import { JobQueries } from '../queries/job-queries.ts';
import { PeerQueries } from '../queries/peer-queries.ts';
import { SiteQueries } from '../queries/site-queries.ts';
import { HeardVersions } from '../recovery/heard-versions.ts';
import { RollbackDetector } from '../recovery/rollback-detector.ts';
import { FailureModel } from '../reputation/failure-model.ts';
import { Retention } from '../retention/retention.ts';
import { Uploads } from '../retention/uploads.ts';
import { Sharing } from '../sharing/sharing.ts';
import { Advertiser } from '../sites/advertiser.ts';
import { HomeSite } from '../sites/home-site.ts';
import { PeerTable } from '../sites/peer-table.ts';
import { IdempotencyKeys } from '../submission/idempotency-keys.ts';
import { JobValidator } from '../submission/job-validator.ts';
import { CopyTable } from '../travel/reports/copy-table.ts';
import { SlurmJobs } from '../travel/reports/slurm-jobs.ts';
import { TravelTotals } from '../travel/reports/totals.ts';
import type { Instant } from '../util/clock.ts';
import type { Random } from '../util/random.ts';
import { AttemptRouter } from './attempt-router.ts';
import { EndOfBatch } from './end-of-batch.ts';
import { PeerRouter } from './peer-router.ts';
import { DEFAULT_STRATEGIES, type Strategies } from './strategies.ts';
import { type OpenRecords, storedMaps, type Tables } from './tables.ts';

interface Start {
  settings: Settings;
  random: Random;
  now: Instant;
  stored: OpenRecords;
  capacity: Capacity;
  strategies?: Strategies;
}

/** Builds and connects the modules of a `Gateway`. Each module owns its state and its tables. */
export abstract class Modules {
  readonly members: Members;
  readonly users: Users;
  readonly workers: Workers;
  readonly invitations: Invitations;
  readonly sharing: Sharing;
  readonly links: Links;
  readonly results: ResultTotals;
  readonly suspensions: Suspensions;
  readonly rollbacks: RollbackDetector;
  readonly validator: JobValidator;
  readonly modular: ModularJobs;
  readonly idempotencyKeys: IdempotencyKeys;
  readonly retention: Retention;
  readonly uploads: Uploads;
  readonly copies: CopyTable;
  readonly slurmJobs: SlurmJobs;
  readonly travelTotals: TravelTotals;
  readonly administration: Administration;
  readonly partners: PartnerAdministration;
  readonly jobQueries: JobQueries;
  readonly siteQueries: SiteQueries;
  readonly peerQueries: PeerQueries;
  readonly fileAccess: FileAccess;
  protected readonly context: Context<Tables>;
  protected readonly jobs: JobTable;
  protected readonly delays: PeerDelays;
  protected readonly cancellation: Cancellation;
  protected readonly rechecker: Rechecker;
  protected readonly peerRouter: PeerRouter;
  protected readonly attemptRouter: AttemptRouter;
  protected readonly endOfBatch: EndOfBatch;

  /** Each module is given only modules that come before it, or a callback. */
  constructor({ settings, random, now, stored, capacity, strategies = DEFAULT_STRATEGIES }: Start) {
    const context = new Context<Tables>(settings, random, now, stored);
    const tables = storedMaps(context, stored);

    // Who may use this site, what it holds, and what it knows of other sites.
    const members = new Members(context, tables.member, tables.formerMember);
    const sharing = new Sharing(context, members, tables.drain);
    this.users = new Users(context, tables.user);
    this.workers = new Workers(context, tables.worker);
    this.invitations = new Invitations(context, members, this.workers, sharing, tables.invitation);
    this.results = new ResultTotals(tables.resultTotal);
    const jobs = new JobTable(context, this.results, stored);
    const guests = new GuestTable(context, stored);
    const site = new HomeSite(context, sharing, guests.usage, capacity);
    const peers = new PeerTable(context, stored);
    const links: Links = new Links(context, members, peers, {
      has: (peer) =>
        attempts.peek(peer).entries.size > 0 ||
        guests.ofOrigin(peer).guests.size > 0 ||
        prefetches.at(peer).length > 0 ||
        guestPrefetches.has(peer),
      all: () => [...attempts.sites(), ...[...guests.all()].map((guest) => guest.origin)],
      hasTagsToSend: (peer): boolean => terms.hasTagsToSend(peer),
      onDown: (peer) => {
        terms.forget(peer);
        origin.onDisconnected(peer);
        prefetches.onDisconnected(peer);
        guestPrefetches.onRequests(peer, []);
      },
    });
    const introductions = new Introductions(context, members, sharing, peers, tables.candidate);
    const admission = new Admission(context, members, sharing, guests, site);
    const terms = new TermsPublisher(context, admission);

    // What is learned from outcomes, and which sites suit a job.
    const predictor = new strategies.Predictor(settings.self, context, stored);
    const delays = new PeerDelays(tables.delay, context);
    const reputation = new strategies.Reputation(context, stored);
    const failures = new FailureModel(context, stored);
    failures.declare(settings.self, site.failureRates);
    const survival = new SurvivalModel(settings.self, predictor, failures, reputation);
    const advertiser = new Advertiser(context, members, site, predictor, reputation, failures, links);
    const favours = new strategies.Favours(context, peers, (to) => advertiser.sendAdvert(to), tables.favour);
    const outcomes = new OutcomeRecorder(predictor, reputation, failures, (rated) => {
      if (rated !== settings.self) advertiser.changed('ratings');
    });
    const matchmaker = new Matchmaker(context, members, sharing, site, peers, reputation, survival, links);
    const verifier = new Verifier(context, reputation, matchmaker, outcomes, members, jobs);

    // The life of attempts, as origin and as host.
    const outbox = new Outbox(context, members, site);
    const orders = new GroupOrders(context, sharing);
    const attempts = new AttemptTable(
      context,
      jobs,
      outbox,
      (live, change) => orders.count(live, change),
      (started) => estimator.onStart(started),
    );
    const trail = new AuditTrail(context, members, attempts, guests, tables.openAudit, (entry) =>
      this.copies.onAuditEntry(entry),
    );
    const settlement = new Settlement(
      context,
      jobs,
      attempts,
      outcomes,
      reputation,
      matchmaker,
      verifier,
      favours,
      trail,
    );
    this.rechecker = new Rechecker(context, jobs, verifier, settlement);
    const prefetches = new PrefetchRequests(context, peers, trail, (job, peer) =>
      matchmaker.hasTaskFor(job, peer),
    );
    const guestPrefetches = new GuestPrefetches(context, guests, (from, sets) =>
      admission.reasonNotToStore(from, sets),
    );
    const transfers = new strategies.TransferModel(context, peers, attempts, prefetches, delays);
    const origin = new Origin(
      context,
      attempts,
      settlement,
      outbox,
      peers,
      outcomes,
      delays,
      transfers,
      members,
    );
    const home = new HomeAttempts(context, attempts, settlement, origin, predictor, sharing);
    const restoreFence = new RestoreFence(context, members);
    const host = new Host(
      context,
      guests,
      admission,
      sharing,
      outbox,
      outcomes,
      favours,
      trail,
      restoreFence,
    );
    this.cancellation = new Cancellation(context, jobs, attempts, settlement, outbox);

    // What becomes of Slurm jobs, and of their copies.
    this.travelTotals = new TravelTotals(context, tables.travelDay);
    this.copies = new CopyTable(
      context,
      jobs,
      members,
      this.cancellation,
      this.travelTotals,
      tables.openCopy,
    );
    this.slurmJobs = new SlurmJobs(context, this.copies, this.travelTotals);

    // Forecasts, estimates and placement.
    const availability = new Availability(context, site, peers, attempts, delays, reputation);
    const gain = new TransferGain(
      context,
      site,
      peers,
      attempts,
      predictor,
      delays,
      transfers,
      availability,
      matchmaker,
    );
    const forecaster = new Forecaster(
      context,
      site,
      peers,
      attempts,
      predictor,
      delays,
      transfers,
      reputation,
      survival,
      availability,
      gain,
    );
    const waits = new WaitHistory(tables.waits);
    const competing = new CompetingJobs(context, jobs, matchmaker, predictor);
    const backlog = new Backlog(context, attempts, matchmaker, predictor, competing);
    const ends = new FinishModel(
      context,
      jobs,
      matchmaker,
      availability,
      forecaster,
      backlog,
      competing,
      waits,
      reputation,
    );
    const estimator: Estimator = new Estimator(
      context,
      ends,
      waits,
      new DeadlineCalibration(tables.calibration),
    );
    const waitReasons = new WaitReasons(context, site, matchmaker, availability, forecaster);
    const homeQueue = new HomeQueueLimit(site, attempts.at(settings.self));
    const linkPlanner = new LinkPlanner(context, links, forecaster);
    const reservations = new Reservations(
      context,
      orders,
      matchmaker,
      availability,
      forecaster,
      attempts,
      predictor,
    );
    const placer = new Placer(
      context,
      site,
      homeQueue,
      matchmaker,
      availability,
      forecaster,
      estimator,
      home,
      origin,
      linkPlanner,
      new PrefetchPlanner(context, prefetches, forecaster),
      orders,
      reservations,
      strategies.placement,
    );

    this.members = members;
    this.sharing = sharing;
    this.links = links;
    this.context = context;
    this.jobs = jobs;
    this.delays = delays;
    this.validator = new JobValidator(context, jobs, members, matchmaker, survival);
    this.modular = new ModularJobs(context, jobs, members, matchmaker, reputation, this.validator);
    this.idempotencyKeys = new IdempotencyKeys(context, stored);
    this.retention = new Retention(context, this.results);
    this.uploads = new Uploads(context, stored);
    this.jobQueries = new JobQueries(context, jobs, matchmaker, estimator, waitReasons, placer);
    this.siteQueries = new SiteQueries(context, site, jobs, attempts, guests, trail);
    this.peerQueries = new PeerQueries(
      context,
      members,
      introductions,
      peers,
      links,
      reputation,
      predictor,
      failures,
      favours,
      attempts,
      guests,
      admission,
    );
    this.fileAccess = new FileAccess(members, sharing, attempts, guests, prefetches, guestPrefetches);

    const onChange = (): void => {
      terms.review();
      links.onRulesChanged();
      advertiser.changed('advert');
      placer.reconsiderAll();
    };
    this.administration = new Administration(
      members,
      introductions,
      sharing,
      site,
      guests,
      host,
      home,
      onChange,
    );
    this.partners = new PartnerAdministration(
      context,
      members,
      introductions,
      sharing,
      peers,
      reputation,
      terms,
      host,
      origin,
      jobs,
      matchmaker,
      onChange,
    );

    this.suspensions = new Suspensions(
      context,
      this.users,
      members,
      this.workers,
      this.invitations,
      introductions,
    );
    if (context.isFirstStartAfterRestore) this.suspensions.suspendAll();
    this.rollbacks = new RollbackDetector(
      context,
      members,
      jobs,
      attempts,
      advertiser,
      terms,
      this.suspensions,
      tables.rollback,
    );
    const heard = new HeardVersions(context, guests, members, stored);
    this.peerRouter = new PeerRouter(
      members,
      links,
      peers,
      introductions,
      terms,
      advertiser,
      heard,
      this.rollbacks,
      predictor,
      reputation,
      failures,
      origin,
      host,
      placer,
      prefetches,
      guestPrefetches,
    );
    this.attemptRouter = new AttemptRouter(
      context,
      site,
      failures,
      advertiser,
      terms,
      attempts,
      guests,
      home,
      origin,
      host,
      guestPrefetches,
    );
    this.endOfBatch = new EndOfBatch(
      context,
      introductions,
      links,
      peers,
      jobs,
      placer,
      estimator,
      this.rechecker,
      outbox,
      prefetches,
      guestPrefetches,
      this.rollbacks,
      heard,
      this.copies,
    );

    // Resume whatever the last run left unfinished.
    const uncollected = [...guests.all()].filter(({ stage }) => stage.kind === 'ended').map(({ key }) => key);
    context.emit({ kind: 'recover', live: [...home.liveLaunches(), ...host.liveLaunches()], uncollected });
    for (const job of jobs.all()) if (job.progress.cancelled) this.cancellation.cancel(job);
    this.administration.finishInterrupted();
  }
}
