import { AttemptTable } from '../attempts/attempt-table.ts';
import { GuestTable } from '../attempts/guest-table.ts';
import { Outbox } from '../attempts/outbox.ts';
import { AuditTrail } from '../audit/trail.ts';
import type { Capacity } from '../backend/backend.ts';
import type { Context } from '../context/context.ts';
import { Backlog } from '../estimates/backlog.ts';
import { CompetingJobs } from '../estimates/competing-jobs.ts';
import { Estimator } from '../estimates/estimator.ts';
import { FinishModel } from '../estimates/finish-model.ts';
import { WaitReasons } from '../estimates/wait-reasons.ts';
import { GroupOrders } from '../fair-order/group-orders.ts';
import { Reservations } from '../fair-order/reservations.ts';
import { Availability } from '../forecasts/availability.ts';
import { Forecaster } from '../forecasts/forecaster.ts';
import { Admission } from '../handoff/admission.ts';
import { Cancellation } from '../handoff/cancellation.ts';
import type { Favours } from '../handoff/favours.ts';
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
import { Links } from '../links/links.ts';
import { Matchmaker } from '../matching/matchmaker.ts';
import { SurvivalModel } from '../matching/survival.ts';
import { Members } from '../membership/members.ts';
import { Users } from '../membership/users.ts';
import { Workers } from '../membership/workers.ts';
import { HomeQueueLimit } from '../placement/home-queue-limit.ts';
import { LinkPlanner } from '../placement/link-planner.ts';
import { Placer } from '../placement/placer.ts';
import { DeadlineCalibration } from '../prediction/calibration.ts';
import { PeerDelays } from '../prediction/peer-delays.ts';
import type { Predictor } from '../prediction/predictor.ts';
import { WaitHistory } from '../prediction/wait-history.ts';
import { FailureModel } from '../reputation/failure-model.ts';
import type { Reputation } from '../reputation/reputation.ts';
import { Sharing } from '../sharing/sharing.ts';
import { Advertiser } from '../sites/advertiser.ts';
import { HomeSite } from '../sites/home-site.ts';
import { PeerTable } from '../sites/peer-table.ts';
import type { Strategies } from './strategies.ts';
import type { OpenRecords } from './tables.ts';

export interface Modules {
  context: Context;
  members: Members;
  links: Links;
  sharing: Sharing;
  introductions: Introductions;
  admission: Admission;
  terms: TermsPublisher;
  users: Users;
  workers: Workers;
  invitations: Invitations;
  results: ResultTotals;
  jobs: JobTable;
  guests: GuestTable;
  site: HomeSite;
  peers: PeerTable;
  predictor: Predictor;
  reputation: Reputation;
  failures: FailureModel;
  survival: SurvivalModel;
  favours: Favours;
  advertiser: Advertiser;
  matchmaker: Matchmaker;
  outbox: Outbox;
  attempts: AttemptTable;
  trail: AuditTrail;
  origin: Origin;
  home: HomeAttempts;
  host: Host;
  cancellation: Cancellation;
  rechecker: Rechecker;
  estimator: Estimator;
  waitReasons: WaitReasons;
  placer: Placer;
}

/** Builds a gateway's modules from its records. Each is given only those that come before it, or a callback. */
export function assemble(
  context: Context,
  stored: OpenRecords,
  capacity: Capacity,
  strategies: Strategies,
): Modules {
  const members = new Members(context, stored);
  const sharing = new Sharing(context, members, stored);
  const users = new Users(context, stored);
  const workers = new Workers(context, stored);
  const invitations = new Invitations(context, members, workers, sharing, stored);
  const results = new ResultTotals(context, stored);
  const jobs = new JobTable(context, results, stored);
  const guests = new GuestTable(context, stored);
  const site = new HomeSite(context, sharing, guests.usage, capacity);
  const peers = new PeerTable(context, stored);
  const links: Links = new Links(context, members, peers, {
    has: (peer) => attempts.peek(peer).entries.size > 0 || guests.fromOrigin(peer).guests.size > 0,
    all: () => [...attempts.sites(), ...[...guests.all()].map((guest) => guest.origin)],
    onDown: (peer) => {
      terms.forget(peer);
      origin.onDisconnected(peer);
    },
  });
  const introductions = new Introductions(context, members, sharing, peers, stored);
  const admission = new Admission(context, sharing, guests, site);
  const terms = new TermsPublisher(context, admission);

  const predictor = new strategies.Predictor(context.settings.self, context, stored);
  const delays = new PeerDelays(context, stored);
  const reputation = new strategies.Reputation(context, stored);
  const failures = new FailureModel(context, stored);
  failures.declare(context.settings.self, site.failureRates);
  const survival = new SurvivalModel(context.settings.self, predictor, failures, reputation);
  const advertiser = new Advertiser(context, members, site, predictor, reputation, failures, links);
  const favours = new strategies.Favours(context, peers, (to) => advertiser.tellOfGaps(to), stored);
  const outcomes = new OutcomeRecorder(predictor, delays, reputation, failures, (rated) => {
    if (rated !== context.settings.self) advertiser.changed('ratings');
  });
  const matchmaker = new Matchmaker(context, members, sharing, site, peers, reputation, survival, links);
  const verifier = new Verifier(context, reputation, matchmaker, outcomes, members, jobs);

  const outbox = new Outbox(context);
  const orders = new GroupOrders(context, sharing);
  const attempts = new AttemptTable(context, jobs, outbox, orders, (started) => estimator.onStart(started));
  const trail = new AuditTrail(context, members, attempts, stored);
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
  const rechecker = new Rechecker(context, jobs, verifier, settlement);
  const origin = new Origin(context, attempts, settlement, outbox, peers, outcomes, members);
  const home = new HomeAttempts(context, attempts, settlement, origin, predictor);
  const restoreFence = new RestoreFence(context, stored);
  const host = new Host(context, guests, admission, outbox, outcomes, favours, trail, restoreFence);
  const cancellation = new Cancellation(context, jobs, attempts, settlement, outbox);

  const availability = new Availability(context, site, peers, attempts, delays, reputation);
  const forecaster = new Forecaster(
    context,
    site,
    peers,
    attempts,
    predictor,
    delays,
    reputation,
    survival,
    availability,
  );
  const [waits, calibration] = [new WaitHistory(context, stored), new DeadlineCalibration(context, stored)];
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
  const estimator: Estimator = new Estimator(context, ends, waits, calibration);
  const waitReasons = new WaitReasons(context, site, matchmaker, availability, forecaster);
  const window = new HomeQueueLimit(site, attempts.at(context.settings.self));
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
    window,
    matchmaker,
    availability,
    forecaster,
    estimator,
    home,
    origin,
    linkPlanner,
    orders,
    reservations,
    strategies.placement,
  );

  return {
    context,
    members,
    links,
    sharing,
    introductions,
    admission,
    terms,
    users,
    workers,
    invitations,
    results,
    jobs,
    guests,
    site,
    peers,
    predictor,
    reputation,
    failures,
    survival,
    favours,
    advertiser,
    matchmaker,
    outbox,
    attempts,
    trail,
    origin,
    home,
    host,
    cancellation,
    rechecker,
    estimator,
    waitReasons,
    placer,
  };
}
