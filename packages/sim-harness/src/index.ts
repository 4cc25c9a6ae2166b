export { MAX_TESTNET_SITES, Testnet } from './testnet/testnet.ts';
export type { TestnetSite } from './testnet/testnet-site.ts';
