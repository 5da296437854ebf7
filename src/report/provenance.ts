import type { Checkpoint } from "../analysis/results.js";
import { groupBy } from "../numerics/sampling.js";
import { counted } from "../progress.js";
import { type Html, html } from "./html.js";

/** For each checkpoint after the first, what a difference from the base can be put down to. */
export function comparisons([base, ...others]: readonly Checkpoint[]): string[] {
  return others.map((other) => {
    const pair = `${base.name} and ${other.name}`;
    const [a, b] = [base, other].map(({ manifest }) => new Map(Object.entries(manifest.fingerprint)));
    const same = (part: string): boolean => a.has(part) && a.get(part) === b.get(part);
    // An import keeps the fingerprint even if its rows were filtered.
    const sameRows =
      base.rows.length === other.rows.length &&
      base.rows.every(
        ({ token, token_id }, index) =>
          other.rows[index].token === token && other.rows[index].token_id === token_id,
      );
    if (same("tokens") && same("sites") && same("final norm") && sameRows) {
      return `${pair} read the same tokens at the same sites, so only the model differs.`;
    }
    const [ours, theirs] = [base, other].map(({ rows }) => new Set(rows.map(({ group }) => group)));
    const shared = [...ours].filter((group) => theirs.has(group)).length;
    const overlap =
      `They share ${counted(shared, "problem")}; ${ours.size - shared} are only in ${base.name} ` +
      `and ${theirs.size - shared} only in ${other.name}. Each is measured on all of its own.`;
    if (!a.has("tokens") || !b.has("tokens"))
      return `Whether ${pair} read the same tokens is not recorded. ${overlap}`;
    const what = same("tokens") ? "differ in their rows or settings" : "read different tokens";
    return `${pair} ${what}, so a difference need not come from the weights. ${overlap}`;
  });
}

/** Every record that was left out, and all that extraction remarked on. */
export function omissions(checkpoints: readonly Checkpoint[]): Html[] {
  return checkpoints.flatMap(({ name, manifest: { skipped, notes } }) => [
    ...[...groupBy(skipped, ({ reason }) => reason)].map(
      ([reason, cases]) =>
        html`<li>
          <details>
            <summary>${name}: skipped ${counted(cases.length, "trace")}: ${reason}</summary>
            ${cases.map(({ trace }) => trace).join(", ")}
          </details>
        </li>`,
    ),
    ...notes.map((note) => html`<li>${name}: ${note}</li>`),
  ]);
}
