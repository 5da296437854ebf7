import type { Member } from "../report/payload/format.js";
import type { Address } from "./scene.js";

export const KEY_HELP =
  "On the chart, ← and → walk through a trace, ↑ and ↓ change the trace, Page Up and Page Down change the checkpoint, and Enter opens the trace.";

/** The point that a key leads to from `from`; undefined for a key that does not move. */
export function moved(
  key: string,
  members: readonly Member[],
  from: Address | undefined,
): Address | undefined {
  const across = { ArrowLeft: -1, ArrowRight: 1 }[key];
  const down = { ArrowUp: -1, ArrowDown: 1 }[key];
  const over = { PageUp: -1, PageDown: 1 }[key];
  if ((across ?? down ?? over) === undefined) return undefined;

  const member = wrapped((from?.member ?? 0) + (over ?? 0), members.length);
  const { points } = members[member];
  const order = [...points.keys()].sort((a, b) => points[a].row - points[b].row);
  if (!from) return { member, point: order[0] };
  if (across) return { member, point: order[wrapped(order.indexOf(from.point) + across, order.length)] };

  const { trace, site, step } = members[from.member].points[from.point];
  const traces = [...new Set(order.map((point) => points[point].trace))];
  const next = traces[wrapped(Math.max(0, traces.indexOf(trace)) + (down ?? 0), traces.length)];
  const own = order.filter((point) => points[point].trace === next);
  return {
    member,
    point: own.find((point) => points[point].site === site && points[point].step === step) ?? own[0],
  };
}

function wrapped(index: number, length: number): number {
  return (index + length) % length;
}
