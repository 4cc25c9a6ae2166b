export async function seconds(action) {
  const beganMs = performance.now();
  await action();
  return (performance.now() - beganMs) / 1000;
}

export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}
