import { sandboxProblem } from '@intertie/daemon';

/** Runs once, before all tests. CI sets the variable, so that nothing is skipped there unnoticed. */
export async function setup(project) {
  const problem = await sandboxProblem();
  if (problem && process.env.INTERTIE_TEST_ALL) throw new Error(`every test must run, but ${problem}`);
  if (problem) console.warn(`The tests of the sandbox are skipped, since ${problem}.`);
  project.provide('sandboxed', problem === undefined);
}
