import { SingleBar } from "cli-progress";
import { byteSize, type Progress } from "../progress.js";

/** Progress on stderr: a bar in a terminal, and a line now and then in a log. */
export class TerminalProgress implements Progress {
  #bar: SingleBar | undefined;

  note(message: string): void {
    this.#stop();
    // Messages quote users' text, which must not be able to steer the terminal.
    console.error(message.replace(/[^\P{Cc}\n]/gu, " "));
  }

  task(title: string, total: number, unit: string): (finished: number) => void {
    this.#stop();
    const started = performance.now();
    const amount = (value: number): string =>
      unit === "bytes"
        ? byteSize(value)
        : `${value.toLocaleString("en", { maximumFractionDigits: value < 10 ? 1 : 0 })} ${unit}`;
    const bar = new SingleBar({
      noTTYOutput: true,
      notTTYSchedule: 15_000,
      // Otherwise the library turns wrapping off, and a killed run leaves the terminal that way.
      linewrap: true,
      format: (_, { value }) => {
        const seconds = (performance.now() - started) / 1000;
        const done = `${title}: ${Math.floor((100 * value) / total)}% of ${amount(total)}`;
        if (value === 0) return done;
        const time =
          value < total ? `${clock((seconds * (total - value)) / value)} left` : `took ${clock(seconds)}`;
        return `${done}, ${amount(value / seconds)}/s, ${time}`;
      },
    });
    this.#bar = bar;
    bar.start(total, 0);
    let done = 0;
    return (finished) => {
      done += finished;
      bar.update(done);
      if (done >= total) bar.stop();
    };
  }

  #stop(): void {
    this.#bar?.stop();
    this.#bar = undefined;
  }
}

function clock(seconds: number): string {
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Math.floor(whole / 3600)} h ${Math.floor((whole % 3600) / 60)} min`;
}
