/** Every shrunk job has this odd amount of memory, so that it can tell from its own variables that it is shrunk. */
export const SHRUNK_MEMORY_MB = 211;
