// The entry of a bundle of its own, so that only a testnet's daemons load this code.
export { injectFaults } from '@intertie/sim-harness';
