// The build makes a separate bundle from this file, so that only a testnet's daemons load the fault injection.
export { injectFaults } from '@intertie/sim-harness';
