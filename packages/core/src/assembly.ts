import { AuditTrail } from './audit/trail.ts';
import type { Capacity } from './driver/backend.ts';
import type { Context } from './driver/context.ts';
import type { OpenRecords } from './driver/records.ts';
import { Admission } from './handoff/admission.ts';
import { Cancellation } from './handoff/cancellation.ts';
import { Favours } from './handoff/favours.ts';
import { GuestBook } from './handoff/guest-book.ts';
import { Home } from './handoff/home.ts';
import { Host } from './handoff/host.ts';
import { Learner } from './handoff/learner.ts';
import { Ledger } from './handoff/ledger.ts';
import { Origin } from './handoff/origin.ts';
import { Outbox } from './handoff/outbox.ts';
import { Rechecker } from './handoff/rechecker.ts';
import { Settlement } from './handoff/settlement.ts';
import { Verifier } from './handoff/verifier.ts';
import { JobBook } from './jobs/job-book.ts';
import { Introductions } from './membership/introductions.ts';
import { Invitations } from './membership/invitations.ts';
import { Links } from './membership/links.ts';
import { Members } from './membership/members.ts';
import { Users } from './membership/users.ts';
import { Workers } from './membership/workers.ts';
import { Advertiser } from './placement/advertiser.ts';
import { Backlog } from './placement/backlog.ts';
import { CompetingJobs } from './placement/competing-jobs.ts';
import { Estimator } from './placement/estimator.ts';
import { Forecaster } from './placement/forecaster.ts';
import { GroupOrders } from './placement/group-orders.ts';
import { HomeSite } from './placement/home-site.ts';
import { HomeWindow } from './placement/home-window.ts';
import { JobEnds } from './placement/job-ends.ts';
import { Matchmaker } from './placement/matchmaker.ts';
import { Openings } from './placement/openings.ts';
import { PeerBook } from './placement/peer-book.ts';
import { Placer } from './placement/placer.ts';
import { Reservations } from './placement/reservations.ts';
import { Scout } from './placement/scout.ts';
import { Survival } from './placement/survival.ts';
import { WaitReasons } from './placement/wait-reasons.ts';
import { DeadlineCalibration } from './prediction/calibration.ts';
import { HistoryPredictor } from './prediction/history-predictor.ts';
import { PeerDelays } from './prediction/peer-delays.ts';
import type { Predictor } from './prediction/predictor.ts';
import { WaitHistory } from './prediction/wait-history.ts';
import { FailureModel } from './reputation/failure-model.ts';
import { Reputation } from './reputation/reputation.ts';
import { Sharing } from './sharing/sharing.ts';
import { TermsTeller } from './sharing/terms-teller.ts';
import { Amnesia } from './storage/amnesia.ts';
import { ResultTotals } from './storage/result-totals.ts';

export interface Modules {
  context: Context;
  members: Members;
  links: Links;
  sharing: Sharing;
  introductions: Introductions;
  admission: Admission;
  terms: TermsTeller;
  users: Users;
  workers: Workers;
  invitations: Invitations;
  results: ResultTotals;
  jobs: JobBook;
  guests: GuestBook;
  site: HomeSite;
  peers: PeerBook;
  predictor: Predictor;
  reputation: Reputation;
  failures: FailureModel;
  survival: Survival;
  favours: Favours;
  advertiser: Advertiser;
  matchmaker: Matchmaker;
  outbox: Outbox;
  ledger: Ledger;
  trail: AuditTrail;
  origin: Origin;
  home: Home;
  host: Host;
  cancellation: Cancellation;
  rechecker: Rechecker;
  estimator: Estimator;
  waitReasons: WaitReasons;
  placer: Placer;
}

/** Builds a gateway's modules from its records. Each is given only those that come before it, or a callback. */
export function assemble(context: Context, stored: OpenRecords, capacity: Capacity): Modules {
  const members = new Members(context, stored);
  const sharing = new Sharing(context, members, stored);
  const users = new Users(context, stored);
  const workers = new Workers(context, stored);
  const invitations = new Invitations(context, members, workers, sharing, stored);
  const results = new ResultTotals(context, stored);
  const jobs = new JobBook(context, results, stored);
  const guests = new GuestBook(context, stored);
  const site = new HomeSite(context, sharing, guests.footprint, capacity);
  const peers = new PeerBook(context, stored);
  const links: Links = new Links(context, members, peers, {
    has: (peer) => ledger.peek(peer).entries.size > 0 || guests.visitor(peer).guests.size > 0,
    all: () => [...ledger.sites(), ...[...guests.all()].map((guest) => guest.origin)],
    onDown: (peer) => {
      terms.forget(peer);
      origin.onDisconnected(peer);
    },
  });
  const introductions = new Introductions(context, members, sharing, peers, stored);
  const admission = new Admission(context, sharing, guests, site);
  const terms = new TermsTeller(context, admission);

  const predictor = new HistoryPredictor(context.settings.self, context, stored, context.settings.without);
  const delays = new PeerDelays(context, stored);
  const reputation = new Reputation(context, stored);
  const failures = new FailureModel(context, stored);
  failures.declare(context.settings.self, site.failureRates);
  const survival = new Survival(context.settings.self, predictor, failures, reputation);
  const advertiser = new Advertiser(context, members, site, predictor, reputation, failures, links);
  const favours = new Favours(context, peers, (to) => advertiser.tellOfGaps(to), stored);
  const learner = new Learner(predictor, delays, reputation, failures, (rated) => {
    if (rated !== context.settings.self) advertiser.changed('ratings');
  });
  const matchmaker = new Matchmaker(context, members, sharing, site, peers, reputation, survival, links);
  const verifier = new Verifier(context, reputation, matchmaker, learner, members, jobs);

  const outbox = new Outbox(context);
  const orders = new GroupOrders(context, sharing);
  const ledger = new Ledger(context, jobs, outbox, orders, (started) => estimator.onStart(started));
  const trail = new AuditTrail(context, members, ledger, stored);
  const settlement = new Settlement(
    context,
    jobs,
    ledger,
    learner,
    reputation,
    matchmaker,
    verifier,
    favours,
    trail,
  );
  const rechecker = new Rechecker(context, jobs, verifier, settlement);
  const origin = new Origin(context, ledger, settlement, outbox, peers, learner, members);
  const home = new Home(context, ledger, settlement, origin, predictor);
  const amnesia = new Amnesia(context, stored);
  const host = new Host(context, guests, admission, outbox, learner, favours, trail, amnesia);
  const cancellation = new Cancellation(context, jobs, ledger, settlement, outbox);

  const openings = new Openings(context, site, peers, ledger, delays, reputation);
  const forecaster = new Forecaster(
    context,
    site,
    peers,
    ledger,
    predictor,
    delays,
    reputation,
    survival,
    openings,
  );
  const [waits, calibration] = [new WaitHistory(context, stored), new DeadlineCalibration(context, stored)];
  const competing = new CompetingJobs(context, jobs, matchmaker, predictor);
  const backlog = new Backlog(context, ledger, matchmaker, predictor, competing);
  const ends = new JobEnds(
    context,
    jobs,
    matchmaker,
    openings,
    forecaster,
    backlog,
    competing,
    waits,
    reputation,
  );
  const estimator: Estimator = new Estimator(context, ends, waits, calibration);
  const waitReasons = new WaitReasons(context, site, matchmaker, openings, forecaster);
  const window = new HomeWindow(site, ledger.at(context.settings.self));
  const scout = new Scout(context, links, forecaster);
  const reservations = new Reservations(context, orders, matchmaker, openings, forecaster, ledger, predictor);
  const placer = new Placer(
    context,
    site,
    window,
    matchmaker,
    openings,
    forecaster,
    estimator,
    home,
    origin,
    scout,
    orders,
    reservations,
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
    ledger,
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
