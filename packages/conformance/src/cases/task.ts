import type { Feature, Outcome } from '@intertie/protocol';
import type { Peer } from '../peer.ts';
import { type Requirement, recommended, tested } from '../requirement.ts';
import { type Guest, SLEEP } from '../roles/origin-role.ts';
import { assume, given, must } from '../verdict.ts';
import { blobOf } from '../wire/file-client.ts';
import { nonce } from '../wire/tampering.ts';

/** A batch system counts time limits in minutes. */
const LIMIT_SLACK_MS = 90_000;

/** Compares hashes, and fetches the log only to quote it in a failure. */
export async function expectStdout(
  { files }: Peer,
  { attempt, outcome }: Guest & { outcome: Outcome },
  text: string,
): Promise<void> {
  if (outcome.stdout?.hash === blobOf(Buffer.from(text)).hash) return;
  const seen = String(await given(files.read(attempt, outcome.stdout))).slice(0, 200);
  must(false, `the task printed ${JSON.stringify(seen)}, and not ${JSON.stringify(text)}`);
}

export function assumeFeature({ transcript }: Peer, feature: Feature): void {
  const features = transcript.ofKind('advert').at(-1)?.profile.features;
  assume(features?.includes(feature), `it does not advertise the feature ${feature}`);
}

export const TASK: Requirement[] = [
  tested('TASK-1', 'run the command word for word, with its placeholders and variables', async (peer) => {
    const script =
      'printf "%s|" "$@" "$GREETING" "$INTERTIE_JOB_ID" "$INTERTIE_TASK_INDEX" "$INTERTIE_CPUS" "$INTERTIE_ITEM"';
    const guest = await peer.origin.complete('', {
      of: { job: 12, task: 7 },
      task: { item: '-a b' },
      work: { command: ['sh', '-c', script, 'sh', '$HOME *', '', 'n{index}', '{}'], env: ['GREETING=a=b é'] },
    });
    await expectStdout(peer, guest, '$HOME *||n7|./-a b|a=b é|12|7|1|./-a b|');
  }),

  tested('TASK-2', 'report a failure with its exit code and its log', async ({ origin }) => {
    const guest = await origin.place('printf oops >&2; exit 3');
    const { exitCode, stderr } = await origin.expectEnd(guest, 'exit-code');
    must(exitCode === 3, `it reported the exit code ${exitCode}, where it was 3`);
    must(
      stderr?.hash === blobOf(Buffer.from('oops')).hash,
      'it did not report what the task wrote to stderr',
    );
  }),

  tested('TASK-3', 'end a task at its time limit', async ({ origin }) => {
    const guest = await origin.place(SLEEP, { work: { timeLimitMs: 300 } });
    await origin.expectEnd(guest, 'time-limit', LIMIT_SLACK_MS);
  }),

  tested(
    'TASK-4',
    'return the outputs that were asked for, and no others',
    async ({ origin, files, server }) => {
      const script = 'mkdir d; echo 1 > d/a.out; echo 2 > d/b.tmp';
      const inputs = server.addSet({ 'in.out': nonce() });
      for (const [outputs, expected] of [
        [['**/*.out'], 'd/a.out'],
        [[], 'd/a.out d/b.tmp'],
      ] as [string[], string][]) {
        const { attempt, outcome } = await origin.complete(script, { work: { inputs, outputs } });
        const paths = [...(await given(files.readSet(attempt, outcome.outputs))).keys()].sort().join(' ');
        must(
          paths === expected,
          `for ${JSON.stringify(outputs)} it returned "${paths}", and not "${expected}"`,
        );
      }
      await origin.expectEnd(await origin.place('true', { work: { outputs: ['absent'] } }), 'output-missing');
    },
  ),

  tested('TASK-5', "feed an interactive task its origin's stdin", async (peer) => {
    peer.server.stdin = nonce();
    const guest = await peer.origin.complete('cat', { work: { interactive: true } });
    await expectStdout(peer, guest, peer.server.stdin);
  }),

  recommended('TASK-6', 'keep a guest from its secrets, its network and other tasks'),

  tested('TASK-7', 'let a task change its inputs, and carry modes and times both ways', async (peer) => {
    assumeFeature(peer, 'writable-inputs');
    const { origin, server, files } = peer;
    const input = {
      content: server.add(Buffer.from(nonce())),
      executable: false,
      mode: 0o640,
      mtimeUs: 1e15,
    };
    const inputs = server.addManifest(['changed', 'kept'].map((path) => ({ ...input, path })));
    const script = 'echo more >>changed; cp -p kept copy; : >new; touch -r kept changed new';
    const { attempt, outcome } = await origin.complete(script, {
      work: { inputs, exactOutputs: true, umask: 0o77 },
    });
    const entries = await given(files.readManifest(attempt, outcome.outputs));
    const seen = entries
      .map(({ path, mode, mtimeUs }) => `${path} ${mode?.toString(8)} ${mtimeUs}`)
      .join(', ');
    const expected = ['changed 640', 'copy 640', 'new 600']
      .map((file) => `${file} ${input.mtimeUs}`)
      .join(', ');
    must(seen === expected, `it returned "${seen}", and not "${expected}"`);
  }),

  tested('TASK-8', 'carry links both ways, and return none to an origin that does not ask', async (peer) => {
    assumeFeature(peer, 'links');
    const { origin, server, files } = peer;
    const inputs = server.addManifest([{ path: 'in', link: 'somewhere', executable: false }]);
    for (const exactOutputs of [true, false]) {
      const { attempt, outcome } = await origin.complete('ln -s "$(readlink in)" out', {
        work: { inputs, exactOutputs },
      });
      const entries = await given(files.readManifest(attempt, outcome.outputs));
      const seen = entries.map(({ path, link }) => `${path} -> ${link}`).join(', ');
      const expected = exactOutputs ? 'out -> somewhere' : '';
      must(seen === expected, `it returned "${seen}", and not "${expected}"`);
    }
  }),

  tested('TASK-9', 'fill in cells once, and as they are', async (peer) => {
    assumeFeature(peer, 'cells');
    const script = 'printf "%s|" "$@" "$CELL"; touch "$1" "{index} b.txt"';
    const guest = await peer.origin.complete('', {
      of: { job: 12, task: 7 },
      task: {
        cells: [
          { column: 'a b', text: '*.txt' },
          { column: 'c', text: '{a b}' },
        ],
      },
      work: {
        command: ['sh', '-c', script, 'sh', '{a b}', '{c}', '{{c}}', '{d}'],
        env: ['CELL={c}'],
        outputs: ['{a b}'],
      },
    });
    await expectStdout(peer, guest, '*.txt|{a b}|{c}|{d}|{a b}|');
    const entries = await given(peer.files.readManifest(guest.attempt, guest.outcome.outputs));
    const seen = entries.map(({ path }) => path).join(', ');
    must(seen === '*.txt', `it returned "${seen}", and not "*.txt"`);
  }),
];
