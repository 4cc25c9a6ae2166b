export { junitReport, textReport } from './report.ts';
export type { Requirement } from './requirement.ts';
export { groupOf, REQUIREMENTS, requirementsNamed } from './requirements.ts';
export { JoinError, type Result, type RunOptions, runSuite } from './run.ts';
export { SITE_NAME } from './wire/joining.ts';
