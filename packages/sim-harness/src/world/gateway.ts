import {
  type Backend,
  type BackendUpdate,
  type Clock,
  Driver,
  type Event,
  Gateway,
  type Ports,
} from '@intertie/core';
import { type Timeline, VirtualClock } from './virtual-clock.ts';

type GatewayStart = ConstructorParameters<typeof Gateway>[0];

export interface GatewayOptions<Kind extends Backend> extends Omit<GatewayStart, 'now' | 'capacity'> {
  time: Timeline;
  wallOffsetMs?(): number;
  beforeEvent?(): void;
  openBackend(clock: Clock, onUpdate: (update: BackendUpdate) => void): Kind;
  ports(clock: Clock, backend: Kind): Ports;
}

export interface RunningGateway<Kind extends Backend = Backend> {
  gateway: Gateway;
  driver: Driver;
  clock: VirtualClock;
  backend: Kind;
  dispatch(event: Event): void;
}

/** Starts the core and its driver in virtual time, as the daemon starts them in real time. */
export function startGateway<Kind extends Backend>(options: GatewayOptions<Kind>): RunningGateway<Kind> {
  const dispatch = (event: Event): void => {
    options.beforeEvent?.();
    driver.dispatch(event);
  };
  const clock = new VirtualClock(options.time, () => dispatch({ kind: 'wake' }), options.wallOffsetMs);
  const backend = options.openBackend(clock, (update) => dispatch({ kind: 'backend', update }));
  const gateway = new Gateway({ ...options, now: clock.now(), capacity: backend.capacity() });
  const driver = new Driver(gateway, options.ports(clock, backend));
  return { gateway, driver, clock, backend, dispatch };
}
