/** The gateway broke the requirement. The message says what was seen. */
export class Violation extends Error {}

/** The case could not reach the point where it checks its requirement. The message says why. */
export class NotChecked extends Error {}

/** Fails the case unless the condition holds. */
export function must(holds: unknown, message: string): asserts holds {
  if (!holds) throw new Violation(message);
}

/** Skips the case unless the condition holds. */
export function assume(holds: unknown, whyNot: string): asserts holds {
  if (!holds) throw new NotChecked(whyNot);
}

/** Wraps a set-up step. A violation in it skips this case, because it belongs to another requirement. */
export async function given<Value>(step: Promise<Value>): Promise<Value> {
  try {
    return await step;
  } catch (error) {
    throw error instanceof Violation ? new NotChecked(`an earlier step failed: ${error.message}`) : error;
  }
}
