// Formats counts, times, durations and sizes for display.

/** The format is built on first use, because building the first one takes long enough to delay a start. */
function timeFormat(options: Intl.DateTimeFormatOptions): (at: number) => string {
  let format: Intl.DateTimeFormat | undefined;
  return (at) => {
    format ??= new Intl.DateTimeFormat(undefined, options);
    return format.format(at);
  };
}

const CLOCK = timeFormat({ timeStyle: "medium", hourCycle: "h23" });
const DATE = timeFormat({ dateStyle: "medium", timeStyle: "short", hourCycle: "h23" });
const MINUTE = timeFormat({ timeStyle: "short", hourCycle: "h23" });
const DAY = timeFormat({ dateStyle: "medium" });

export function pluralize(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatClock(at: number): string {
  return CLOCK(at);
}

export function formatMinute(at: number): string {
  return MINUTE(at);
}

/** Names a day: "Today", "Yesterday" or its date. */
export function formatDay(at: number): string {
  const midnight = (time: number): number => new Date(time).setHours(0, 0, 0, 0);
  const daysAgo = Math.round((midnight(Date.now()) - midnight(at)) / 86_400_000);
  return ["Today", "Yesterday"][daysAgo] ?? DAY(at);
}

/** Formats a date and time, or only the time if the date is today. */
export function formatTimestamp(at: number): string {
  return new Date(at).toDateString() === new Date().toDateString() ? formatClock(at) : DATE(at);
}

export function formatBytes(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 999_950 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  const seconds = Math.round(milliseconds / 1000);
  return seconds < 60 ? `${(milliseconds / 1000).toFixed(1)} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}
