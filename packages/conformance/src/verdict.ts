/** The gateway broke the requirement. The message says what was seen. */
export class Breach extends Error {
  override name = 'Breach';
}

/** The case could not get as far as its question. The message says why. */
export class Unchecked extends Error {
  override name = 'Unchecked';
}

export function must(holds: unknown, seenOtherwise: string): asserts holds {
  if (!holds) throw new Breach(seenOtherwise);
}

export function needs(holds: unknown, whyNot: string): asserts holds {
  if (!holds) throw new Unchecked(whyNot);
}

/** A step that only sets the scene. A fault in it is for another requirement to report. */
export async function given<Value>(step: Promise<Value>): Promise<Value> {
  try {
    return await step;
  } catch (error) {
    throw error instanceof Breach ? new Unchecked(`an earlier step failed: ${error.message}`) : error;
  }
}
