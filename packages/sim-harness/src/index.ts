export { runFaults } from './faults/run-faults.ts';
export { POLICIES, type Policy } from './policies/names.ts';
export { attemptsCsv } from './report/attempts-csv.ts';
export { reportPage } from './report/page.ts';
export { compareStudy, runStudy } from './report/studies.ts';
export { comparisonTables, runTables, type Table } from './report/tables.ts';
export { loadScenario } from './scenario/scenario.ts';
export { MAX_TESTNET_SITES, Testnet } from './testnet/testnet.ts';
export type { TestnetSite } from './testnet/testnet-site.ts';
