const MS_PER_UNIT: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const UNIT_NAMES = /^(?:(ms)|(s)(?:ec(?:ond)?s?)?|(m)(?:in(?:ute)?s?)?|(h)(?:(?:ou)?rs?)?|(d)(?:ays?)?)$/;
const AMOUNT_AND_UNIT = /(\d+(?:\.\d+)?)\s*([a-z]+)\s*/gy;

const SHOWN_UNITS = [
  { name: 's', unitMs: 1000, fromMs: 0 },
  { name: 'min', unitMs: 60_000, fromMs: 120_000 },
  { name: 'h', unitMs: 3_600_000, fromMs: 7_200_000 },
  { name: 'd', unitMs: 86_400_000, fromMs: 172_800_000 },
] as const;

export const DURATION_FORMS = "90s, 10m, 2h, 1h30m, 7d, or Slurm's MM, MM:SS, HH:MM:SS and D-HH:MM:SS";
export const SIZE_FORMS = '512M, 4G or 1.5T';

/** Returns milliseconds. As in Slurm, a bare number means minutes. */
export function parseDuration(text: string): number | undefined {
  const trimmed = text.trim().toLowerCase();
  const slurm = /^(?:(\d+)-)?(\d+)(?::(\d+))?(?::(\d+))?$/.exec(trimmed);
  if (slurm) {
    const [, days, ...clock] = slurm;
    const parts = clock.filter((part) => part !== undefined).map(Number);
    const [hours = 0, minutes = 0, seconds = 0] =
      days === undefined && parts.length < 3 ? [0, ...parts] : parts;
    return roundIfSafe((((Number(days ?? 0) * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000);
  }
  let totalMs = 0;
  let parsedChars = 0;
  for (const [term, amount, name = ''] of trimmed.matchAll(AMOUNT_AND_UNIT)) {
    const unitMs = MS_PER_UNIT[UNIT_NAMES.exec(name)?.slice(1).join('') ?? ''];
    if (unitMs === undefined) return undefined;
    totalMs += Number(amount) * unitMs;
    parsedChars += term.length;
  }
  return parsedChars > 0 && parsedChars === trimmed.length ? roundIfSafe(totalMs) : undefined;
}

/** Returns bytes, with units in powers of 1024. As in Slurm, a bare number means mebibytes. */
export function parseSize(text: string): number | undefined {
  const match = /^(\d+(?:\.\d+)?)\s*(?:([kmgtp])(?:i?b)?|(b))?$/.exec(text.trim().toLowerCase());
  if (!match) return undefined;
  const [, amount, prefix, bytes] = match;
  return roundIfSafe(Number(amount) * 1024 ** 'bkmgtp'.indexOf(prefix ?? bytes ?? 'm'));
}

function roundIfSafe(amount: number): number | undefined {
  return Number.isSafeInteger(Math.round(amount)) ? Math.round(amount) : undefined;
}

export function formatDuration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  const { name, unitMs } = SHOWN_UNITS.findLast(({ fromMs }) => ms >= fromMs) ?? SHOWN_UNITS[0];
  return `${Number((ms / unitMs).toFixed(1))} ${name}`;
}

export function formatSize(bytes: number): string {
  const power = Math.min(5, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'][power]}`;
}
