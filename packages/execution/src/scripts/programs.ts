/** The shell that starts each program that runs in the sandbox beside the command. */
export const SYSTEM_PROGRAMS = {
  sh: '/bin/sh',
  // A tag's set-up may have changed PATH by the time that the timer starts.
  sleep: '/bin/sleep',
  timeout: 'timeout',
  find: 'find',
  grep: 'grep',
  sed: 'sed',
  sort: 'sort',
  mkfifo: 'mkfifo',
  rm: 'rm',
};

export type Programs = typeof SYSTEM_PROGRAMS;
