import type { TimeWindow } from '@intertie/core';
import { InvalidArgumentError } from 'commander';

const DAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];
const FORMAT_HINT = 'Give days, times or both, as in "19:00-07:00", "Sat,Sun" or "Mon-Fri 18:00-08:00".';

function dayOf(name: string | undefined): number {
  const day = DAYS.findIndex((full) => name !== undefined && name.length >= 2 && full.startsWith(name));
  if (day < 0) throw new InvalidArgumentError(FORMAT_HINT);
  return day;
}

function minuteOf(hour: string, minute = '0'): number {
  const minutes = 60 * Number(hour) + Number(minute);
  if (Number(minute) > 59 || minutes > 24 * 60) throw new InvalidArgumentError(FORMAT_HINT);
  return minutes;
}

/** Parses one --hours, such as "Mon-Fri 19:00-07:00". Hours past midnight belong to the day on which they began. */
export function parseHours(text: string, earlier: TimeWindow[] = []): TimeWindow[] {
  const plain = text
    .trim()
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .replace(/ ?[-\u2013] ?/g, '-')
    .replace(/ ?, ?/g, ',');
  const match = /^([a-z]+(?:[,-][a-z]+)*)?\s*(?:(\d\d?)(?::(\d\d))?-(\d\d?)(?::(\d\d))?)?$/.exec(plain);
  if (!plain || !match) throw new InvalidArgumentError(FORMAT_HINT);
  const [, dayList = 'sun-sat', fromHour = '0', fromMinute, toHour = '24', toMinute] = match;
  const days = dayList.split(',').flatMap((range) => {
    const [first, last] = [dayOf(range.split('-')[0]), dayOf(range.split('-').at(-1))];
    return Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, step) => (first + step) % 7);
  });
  return [
    ...earlier,
    { days, fromMinute: minuteOf(fromHour, fromMinute) % (24 * 60), toMinute: minuteOf(toHour, toMinute) },
  ];
}
