import type { Outcome, Target, TargetInfo } from './target.ts';

/** Words that show that an error message was built from a missing value. */
const UNCLEAR = /\b(undefined|NaN)\b|\[object /;

async function attempt({ read, refusals = [], check }: Target, input: Buffer): Promise<Outcome> {
  let value: unknown;
  try {
    value = await read(input);
  } catch (error) {
    if (!refusals.some((Refusal) => error instanceof Refusal)) throw error;
    const { message } = error as Error;
    const [unclear] = UNCLEAR.exec(message.replace('received undefined', '')) ?? [];
    if (message === '' || (unclear && !input.includes(unclear)))
      throw new Error(`an unclear refusal: ${message.slice(0, 200)}`);
    return { kind: 'refused', message };
  }
  if (value === undefined) return { kind: 'refused', message: '' };
  await check?.(value, input);
  return { kind: 'read' };
}

/** Runs in the process that `ParserProcess` starts. It lists the targets, and then answers each input with an outcome. */
export function serve(targets: Record<string, Target>): void {
  process.on('message', async ({ name, input }: { name: string; input: Uint8Array }) => {
    const before = process.cpuUsage();
    const outcome = await attempt(targets[name] as Target, Buffer.from(input)).catch((error) => ({
      kind: 'failed',
      problem: `${String(error).slice(0, 300)}\n${/^ +at .*(\n +at .*)?/m.exec(error?.stack)?.[0] ?? ''}`,
    }));
    const { user, system } = process.cpuUsage(before);
    process.send?.({ ...outcome, cpuMs: (user + system) / 1000 });
  });
  const infoOf = ({ read, refusals, check, ...info }: Target): TargetInfo => info;
  process.send?.({ targets: Object.entries(targets).map(([name, each]) => ({ name, ...infoOf(each) })) });
}
