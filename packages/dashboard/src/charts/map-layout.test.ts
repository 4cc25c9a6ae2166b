import { expect, test } from 'vitest';
import { layOut, linesOf } from './map-layout.ts';

const SIZE = { width: 760, height: 400 };

function peersOf(count) {
  return Array.from({ length: count }, (_, at) => ({
    ...{ name: `site-${at}`, connected: true, givenCpuHours: 0, receivedCpuHours: count - at },
    ...{ ourTasks: at === count - 1 ? 1 : 0, itsGuests: 0 },
  }));
}

function leastDistance(points, others = points) {
  return Math.min(
    ...points.map((a) =>
      Math.min(...others.filter((b) => b !== a).map((b) => Math.hypot(a.x - b.x, a.y - b.y))),
    ),
  );
}

test.each([1, 2, 5, 12, 13, 60, 200, 400])(
  'each of %i peers has a place of its own in the picture',
  (count) => {
    const { named, dots } = layOut(peersOf(count), SIZE);
    const all = [...named, ...dots];
    expect([all.length, new Set(all.map(({ peer }) => peer.name)).size]).toEqual([count, count]);
    expect(all.filter(({ x, y }) => Math.abs(x) > SIZE.width / 2 || Math.abs(y) > SIZE.height / 2)).toEqual(
      [],
    );
    expect(leastDistance(named)).toBeGreaterThan(100);
    expect(leastDistance(dots)).toBeGreaterThan(9);
    expect(leastDistance(dots, named)).toBeGreaterThan(50);
    // The only one that has work, though it has exchanged the least.
    expect(named.map(({ peer }) => peer.name)).toContain(`site-${count - 1}`);
  },
);

test.each([
  ['leiden', ['leiden']],
  ['university-of-edinburgh-chemistry', ['university-of-', 'edinburgh-chemistry']],
  ['x'.repeat(45), ['x'.repeat(20), 'x'.repeat(20), 'xxxxx']],
])('the name %s is broken into lines, and none of it is lost', (name, lines) => {
  expect(linesOf(name)).toEqual(lines);
});
