import type { AttemptId, FileSet, Gossip, Load, OfferedTask, PeerMessage, Work } from '@intertie/protocol';
import { assume, given, NotChecked } from '../verdict.ts';
import { seconds, Waiter } from '../waiter.ts';
import type { FileServer } from '../wire/file-server.ts';
import type { IdGenerator } from '../wire/ids.ts';
import type { Link, State } from '../wire/link.ts';
import type { Transcript } from '../wire/transcript.ts';
import { OUTPUT, Submission } from './submission.ts';

const SLOT = { cpus: 1, memoryBytes: 0, gpus: 0 };
const SUCCESS = { kind: 'ended', cause: 'completed', exitCode: 0, detail: '', runtimeMs: 1 } as const;
const MAX_INPUT_BYTES = 4_096;
const CLEAN_UP_MS = 5_000;

export interface Offered extends OfferedTask {
  work: Work;
  leaseMs: number;
}

/** Plays a host for the job that a case has submitted at the gateway. It runs nothing, and reports what the case tells it to. */
export class HostRole {
  /** Whether the suite's adverts and reports show a free slot. */
  hasGap = false;
  /** The offers of the current job, oldest first. */
  offers: Offered[] = [];
  #job: Submission | undefined;
  #whyNoOffers: string | undefined;

  constructor(
    private readonly link: Link,
    private readonly transcript: Transcript,
    private readonly ids: IdGenerator,
    private readonly server: FileServer,
    private readonly wait: Waiter,
    private readonly submitCommand: string | undefined,
  ) {}

  /** Collects the offers of the suite's job. A site in use may also offer its users' tasks, which are declined. */
  onMessage(message: PeerMessage): void {
    if (message.kind !== 'offer') return;
    const { work, tasks, leaseMs } = message;
    for (const task of tasks) {
      if (this.#job && work.needs.tags.includes(this.#job.tag)) this.offers.push({ ...task, work, leaseMs });
      else this.report(task.attempt, { kind: 'declined', reason: 'unfit' });
    }
  }

  advert(hasGap = this.hasGap): Gossip {
    return {
      kind: 'advert',
      profile: {
        nodeClasses: [{ nodes: 1, ...SLOT, platform: 'conformance' }],
        tags: this.#job ? [this.#job.tag] : [],
        takesGuests: this.#job !== undefined,
        maxInputBytes: MAX_INPUT_BYTES,
      },
      load: this.#load(hasGap),
      runtimes: [],
      failureRates: { nodePerHour: 0, software: 0, linkPerHour: 0, nodeCpus: 1 },
    };
  }

  sendTerms(draining: boolean): void {
    this.link.send({ kind: 'terms', version: this.ids.version(), accepts: true, draining });
  }

  advertiseGap(): void {
    this.hasGap = true;
    this.link.send(this.advert());
  }

  reportOf(attempt: AttemptId, state: State): PeerMessage {
    return { kind: 'report', statuses: [{ attempt, state }], load: this.#load(this.hasGap) };
  }

  report(attempt: AttemptId, state: State): void {
    this.link.send(this.reportOf(attempt, state));
  }

  succeed({ attempt }: Offered, outputs: FileSet): void {
    this.report(attempt, { ...SUCCESS, outputs });
  }

  /** Submits a job at the gateway, and returns it with its first offer. */
  async submit(): Promise<{ job: Submission; offered: Offered }> {
    assume(this.submitCommand, 'it needs a command that submits at the gateway: see --submit');
    if (this.#whyNoOffers) throw new NotChecked(this.#whyNoOffers);
    const job = new Submission();
    this.#job = job;
    this.sendTerms(false);
    this.advertiseGap();
    await given(this.link.sync());
    job.start(this.submitCommand);
    await this.wait.within(this.wait.timeoutMs, () => this.offers[0] || job.hasEnded);
    const [offered] = this.offers;
    if (offered) return { job, offered };
    this.#whyNoOffers = job.hasEnded
      ? `the command that submits ended before any offer came: ${job.stderrTail.trim() || 'it gave no reason'}`
      : `the submitted task was not offered within ${seconds(this.wait.timeoutMs)}`;
    throw new NotChecked(this.#whyNoOffers);
  }

  async submitAndAccept(): Promise<{ job: Submission; offered: Offered }> {
    const { job, offered } = await this.submit();
    await given(this.accept(offered));
    return { job, offered };
  }

  async accept({ attempt, committed }: Offered): Promise<void> {
    if (!committed) {
      this.report(attempt, { kind: 'reserved' });
      await this.wait.expect('a commit', () => this.transcript.hasOrder('commit', attempt));
    }
    this.report(attempt, { kind: 'accepted' });
  }

  /** Submits a job and declines it, so that its task waits at a gateway that believes the suite to be full. */
  async declineAsBusy(): Promise<void> {
    const { offered } = await this.submit();
    this.hasGap = false;
    this.report(offered.attempt, { kind: 'declined', reason: 'busy' });
    this.link.send(this.advert());
    await given(this.link.sync());
    assume(this.offers.length === 1, 'it makes offers to a site that shows no gap');
  }

  secondOffer(): Promise<Offered> {
    return this.wait.expect('the task to be offered again', () => this.offers[1]);
  }

  /** Ends the job by reporting success, or else by cancelling it, and then advertises that it takes no guests. */
  async cleanUp(isInterrupted: boolean): Promise<void> {
    const job = this.#job;
    if (!job) return;
    const wait = new Waiter(CLEAN_UP_MS, new AbortController().signal);
    const answered = new Set<Offered>();
    const hasEnded = (): boolean => {
      for (const offered of this.offers.filter((each) => !answered.has(each))) {
        answered.add(offered);
        this.succeed(offered, this.server.addSet({ [OUTPUT]: job.input }));
      }
      return job.hasEnded;
    };
    this.sendTerms(false);
    this.advertiseGap();
    if (isInterrupted || this.offers.length === 0 || !(await wait.within(CLEAN_UP_MS, hasEnded))) {
      job.cancel();
      await wait.within(CLEAN_UP_MS, hasEnded);
    }
    job.discard();
    [this.#job, this.offers, this.hasGap] = [undefined, [], false];
    this.link.send(this.advert());
  }

  #load(hasGap: boolean): Load {
    const gaps = hasGap ? [{ nodeClass: 0, ...SLOT }] : [];
    return { version: this.ids.version(), gaps, waitMs: hasGap ? 0 : 3_600_000, queueOpen: false };
  }
}
