// Figures as text, for the tables and the plots.

/** Stands for a figure that does not exist. */
export const NONE = '-';

export function whole(value: number | null): string {
  return value === null ? NONE : Math.round(value).toLocaleString('en-US');
}

export function decimal(value: number | null, places = 1): string {
  return value?.toFixed(places) ?? NONE;
}

export function percent(share: number | null, places = 0): string {
  return share === null ? NONE : `${(100 * share).toFixed(places)}%`;
}
