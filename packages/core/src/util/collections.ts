interface KeyedStore<Key, Value> {
  get(key: Key): Value | undefined;
  set(key: Key, value: Value): unknown;
}

/** Returns the map's value for the key, after adding one if there is none. */
export function getOrCreate<Key, Value>(
  map: KeyedStore<Key, Value>,
  key: Key,
  create: () => NoInfer<Value>,
): Value {
  let value = map.get(key);
  if (value === undefined) {
    value = create();
    map.set(key, value);
  }
  return value;
}

/** The first `count` items. Unlike a spread and a slice, it does not walk a large collection to its end. */
export function firstItems<Item>(items: Iterable<Item>, count: number): Item[] {
  const taken: Item[] = [];
  for (const item of items) if (taken.push(item) >= count) break;
  return taken;
}
