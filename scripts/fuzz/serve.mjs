/** What shows that a message was put together from something that was not there. */
const UNCLEAR = /\b(undefined|NaN)\b|\[object /;

async function attempt({ read, refusals = [], check }, input) {
  let value;
  try {
    value = await read(input);
  } catch (error) {
    if (!refusals.some((Refusal) => error instanceof Refusal)) throw error;
    const [unclear] = UNCLEAR.exec(error.message.replace('received undefined', '')) ?? [];
    if (error.message === '' || (unclear && !input.includes(unclear)))
      throw new Error(`an unclear refusal: ${error.message.slice(0, 200)}`);
    return { kind: 'refused', message: error.message };
  }
  if (value === undefined) return { kind: 'refused', message: '' };
  await check?.(value, input);
  return { kind: 'read' };
}

/**
 * Answers a Subject. A target has sound `samples`, and the `maxBytes` that an input may grow to. Its `read`
 * returns a value, or refuses by returning undefined or throwing one of `refusals`. `check` asserts what
 * must hold for every value.
 */
export function serve(targets) {
  process.on('message', async ({ name, input }) => {
    const before = process.cpuUsage();
    const outcome = await attempt(targets[name], Buffer.from(input)).catch((error) => ({
      kind: 'failed',
      problem: `${String(error).slice(0, 300)}\n${/^ +at .*(\n +at .*)?/m.exec(error?.stack)?.[0] ?? ''}`,
    }));
    const { user, system } = process.cpuUsage(before);
    process.send({ ...outcome, cpuMs: (user + system) / 1000 });
  });
  process.send({
    targets: Object.entries(targets).map(([name, { samples, maxBytes, isProtobuf, slowMs }]) => ({
      name,
      maxBytes,
      isProtobuf,
      slowMs,
      samples: samples.map((sample) => Buffer.from(sample)),
    })),
  });
}
