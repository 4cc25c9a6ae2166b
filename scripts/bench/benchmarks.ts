// Every function exported here is a benchmark. For example, `npm run bench large-files` runs `largeFiles`.
export * from './dashboard.ts';
export * from './endurance.ts';
export * from './fair-share.ts';
export * from './forwarding.ts';
export * from './gossip-bytes.ts';
export * from './idle.ts';
export * from './large-files.ts';
export * from './long-queue.ts';
export * from './many-tasks.ts';
export * from './placement.ts';
export * from './reputation.ts';
export * from './retention.ts';
export * from './sim.ts';
export * from './speed-change.ts';
export * from './staging.ts';
export * from './sweep.ts';
export * from './thousand.ts';
