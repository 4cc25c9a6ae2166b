/** The items in order, in lists of at most `size`. None is empty. */
export function chunks<Item>(items: Item[], size: number): Item[][] {
  if (items.length <= size) return items.length === 0 ? [] : [items];
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) =>
    items.slice(at * size, (at + 1) * size),
  );
}
