import type { AttemptId, FileSet, Gossip, Load, OfferedTask, PeerMessage, Work } from '@intertie/protocol';
import { given, needs, Unchecked } from '../verdict.ts';
import { seconds, Waiter } from '../waiter.ts';
import type { FileServer } from '../wire/file-server.ts';
import type { Link, State } from '../wire/link.ts';
import type { Numbering } from '../wire/numbering.ts';
import type { Transcript } from '../wire/transcript.ts';
import { OUTPUT, Submission } from './submission.ts';

const SLOT = { cpus: 1, memoryBytes: 0, gpus: 0 };
const MAX_INPUT_BYTES = 4_096;
const FAREWELL_MS = 5_000;

export interface Offered extends OfferedTask {
  work: Work;
  leaseMs: number;
}

/** The suite's part as a host. It runs nothing: it reports what the case tells it to, of its own job only. */
export class AsHost {
  /** Whether adverts and reports show a gap. */
  hasRoom = false;
  /** Of the present job, in order. */
  offers: Offered[] = [];
  #job: Submission | undefined;
  #whyNoOffers: string | undefined;

  constructor(
    private readonly link: Link,
    private readonly transcript: Transcript,
    private readonly numbering: Numbering,
    private readonly server: FileServer,
    private readonly wait: Waiter,
    private readonly submitCommand: string | undefined,
  ) {}

  /** A live site may offer its users' work, which goes straight back. */
  hear(message: PeerMessage): void {
    if (message.kind !== 'offer') return;
    const { work, tasks, leaseMs } = message;
    for (const task of tasks) {
      if (this.#job && work.needs.tags.includes(this.#job.tag)) this.offers.push({ ...task, work, leaseMs });
      else this.report(task.attempt, { kind: 'declined', reason: 'unfit' });
    }
  }

  advert(hasRoom = this.hasRoom): Gossip {
    return {
      kind: 'advert',
      profile: {
        nodeClasses: [{ nodes: 1, ...SLOT, platform: 'conformance' }],
        tags: this.#job ? [this.#job.tag] : [],
        takesGuests: this.#job !== undefined,
        maxInputBytes: MAX_INPUT_BYTES,
      },
      load: this.#load(hasRoom),
      runtimes: [],
      failureRates: { nodePerHour: 0, software: 0, linkPerHour: 0, nodeCpus: 1 },
    };
  }

  tellTerms(draining: boolean): void {
    this.link.send({ kind: 'terms', version: this.numbering.version(), accepts: true, draining });
  }

  showRoom(): void {
    this.hasRoom = true;
    this.link.send(this.advert());
  }

  reportOf(attempt: AttemptId, state: State): PeerMessage {
    return { kind: 'report', statuses: [{ attempt, state }], load: this.#load(this.hasRoom) };
  }

  report(attempt: AttemptId, state: State): void {
    this.link.send(this.reportOf(attempt, state));
  }

  succeed({ attempt }: Offered, outputs: FileSet): void {
    this.report(attempt, {
      kind: 'ended',
      cause: 'completed',
      exitCode: 0,
      detail: '',
      runtimeMs: 1,
      outputs,
    });
  }

  /** Has a job submitted, and returns it with its first offer. */
  async submit(): Promise<{ job: Submission; offered: Offered }> {
    needs(this.submitCommand, 'it needs a command that submits at the gateway: see --submit');
    if (this.#whyNoOffers) throw new Unchecked(this.#whyNoOffers);
    const job = new Submission();
    this.#job = job;
    this.tellTerms(false);
    this.showRoom();
    await given(this.link.sync());
    job.start(this.submitCommand);
    await this.wait.within(this.wait.patienceMs, () => this.offers[0] || job.hasEnded);
    const [offered] = this.offers;
    if (offered) return { job, offered };
    this.#whyNoOffers = job.hasEnded
      ? `the command that submits ended before any offer came: ${job.lastWords.trim() || 'it gave no reason'}`
      : `the submitted task was not offered within ${seconds(this.wait.patienceMs)}`;
    throw new Unchecked(this.#whyNoOffers);
  }

  /** Has a job submitted, and takes its task as far as a commit. */
  async take(): Promise<{ job: Submission; offered: Offered }> {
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

  /** Leaves a task waiting at the gateway, which believes that the suite is full. */
  async turnAway(): Promise<void> {
    const { offered } = await this.submit();
    this.hasRoom = false;
    this.report(offered.attempt, { kind: 'declined', reason: 'busy' });
    this.link.send(this.advert());
    await given(this.link.sync());
    needs(this.offers.length === 1, 'it makes offers to a site that shows no gap');
  }

  secondOffer(): Promise<Offered> {
    return this.wait.expect('the task to be offered again', () => this.offers[1]);
  }

  /** Ends the job by a success or else by a cancel, and takes no guests again. */
  async tidyUp(isInterrupted: boolean): Promise<void> {
    const job = this.#job;
    if (!job) return;
    const wait = new Waiter(FAREWELL_MS, new AbortController().signal);
    const answered = new Set<Offered>();
    const hasEnded = (): boolean => {
      for (const offered of this.offers.filter((each) => !answered.has(each))) {
        answered.add(offered);
        this.succeed(offered, this.server.addSet({ [OUTPUT]: job.input }));
      }
      return job.hasEnded;
    };
    this.tellTerms(false);
    this.showRoom();
    if (isInterrupted || this.offers.length === 0 || !(await wait.within(FAREWELL_MS, hasEnded))) {
      job.cancel();
      await wait.within(FAREWELL_MS, hasEnded);
    }
    job.discard();
    [this.#job, this.offers, this.hasRoom] = [undefined, [], false];
    this.link.send(this.advert());
  }

  #load(hasRoom: boolean): Load {
    const gaps = hasRoom ? [{ nodeClass: 0, ...SLOT }] : [];
    return { version: this.numbering.version(), gaps, waitMs: hasRoom ? 0 : 3_600_000, queueOpen: false };
  }
}
