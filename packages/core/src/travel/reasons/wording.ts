/** Says in full sentences why a job stayed at home, and what would let it travel, if anything would. */
export type ReasonWording = (subject: string) => { reason: string; cure?: string };
