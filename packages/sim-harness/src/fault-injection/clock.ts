const SystemDate = Date;

/** Steps this process's wall clock to `skewMs` ahead of the machine's. Monotonic clocks go on as they were. */
export function skewClock(skewMs: number): void {
  const now = (): number => SystemDate.now() + skewMs;
  globalThis.Date =
    skewMs === 0
      ? SystemDate
      : new Proxy(SystemDate, {
          get: (target, key) => (key === 'now' ? now : Reflect.get(target, key)),
          construct: (target, values, kind) =>
            Reflect.construct(target, values.length > 0 ? values : [now()], kind),
        });
}
