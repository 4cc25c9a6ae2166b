function parts(version: string): string[] {
  return version.match(/\d+|[A-Za-z]+/g) ?? [];
}

/** Orders versions part by part, so that 1.9 comes before 1.19, and that before 1.19.2. A number is newer than a word. */
export function compareVersions(a: string, b: string): number {
  const [ofA, ofB] = [parts(a), parts(b)];
  for (const [at, x] of ofA.entries()) {
    const y = ofB[at];
    if (y === undefined) break;
    const [m, n] = [x, y].map((part) => (/^\d/.test(part) ? Number(part) : -1)) as [number, number];
    if (m !== n) return m - n;
    if (m < 0 && x !== y) return x < y ? -1 : 1;
  }
  return ofA.length - ofB.length;
}

/** Compares versions as the module system Lmod does: 9.4.0 is within 9, and 90 is not. */
export function isWithinVersion(exact: string, wider: string): boolean {
  return exact.startsWith(wider) && /^([.-]|$)/.test(exact.slice(wider.length));
}
