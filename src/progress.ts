/** How a long command tells of its work. The library is silent unless it is given one. */
export interface Progress {
  note(message: string): void;
  /** Starts a task of `total` units, and returns the function that counts finished ones. */
  task(title: string, total: number, unit: string): (finished: number) => void;
}

export const silent: Progress = { note: () => undefined, task: () => () => undefined };

/** "1 trace", "1,024 traces". */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function byteSize(bytes: number): string {
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}
