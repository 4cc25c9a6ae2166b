import { expect, test } from 'vitest';
import { rulesWith } from '../../../sim-harness/src/testing/site.ts';
import { World } from '../../../sim-harness/src/testing/world.ts';

function cpusOfPeer(world) {
  world.run(10_000);
  const [{ busyCpus, idleCpus }] = world.a.gateway.peerQueries.peers();
  return { inUse: busyCpus, onOffer: idleCpus };
}

test.each(['guests', 'all'])(
  'a peer that drains %s offers no CPUs, and uses only those of its tasks',
  (drain) => {
    const world = new World({ a: {}, h: { cpus: 4 } });
    world.h.submit({ sites: ['h'], command: 'sleep 25' });
    expect(cpusOfPeer(world)).toEqual({ inUse: 1, onOffer: 3 });
    world.h.administer('drain', drain);
    expect(cpusOfPeer(world)).toEqual({ inUse: 1, onOffer: 0 });
    expect(cpusOfPeer(world)).toEqual({ inUse: 0, onOffer: 0 });
  },
);

test('the CPUs that a peer keeps for its own users are not in use', () => {
  const world = new World({ a: {}, h: { cpus: 4, rules: rulesWith({ guests: { keptCpus: 3 } }) } });
  expect(cpusOfPeer(world)).toEqual({ inUse: 0, onOffer: 1 });
});
