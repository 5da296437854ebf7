import { countProblems } from "../analysis/cells.js";
import type { Analysis, Checkpoint } from "../analysis/results.js";
import { groupBy } from "../numerics/sampling.js";
import { counted } from "../progress.js";
import { describeLayers } from "../store/layers.js";
import { type Html, html, table } from "./html.js";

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

export function checkpointTable(checkpoints: readonly Checkpoint[]): Html {
  const facts = checkpoints.map(factsOf);
  const names = [...new Set(facts.flatMap((fact) => Object.keys(fact)))];
  return table(
    ["", ...checkpoints.map(({ name }) => name)],
    names.map((name) => [name, ...facts.map((fact) => fact[name] ?? "")]),
  );
}

function factsOf({ manifest, rows, layers, devices }: Checkpoint): Partial<Record<string, string>> {
  const { extraction, hidden } = manifest;
  const sites = [...groupBy(rows, ({ site }) => site ?? "without a site")];
  const size = {
    Traces: `${new Set(rows.map(({ trace }) => trace)).size}, of ${counted(countProblems(rows), "problem")}`,
    Rows: sites.map(([site, members]) => `${members.length.toLocaleString("en")} ${site}`).join(", "),
    Layers: `${describeLayers(layers)}; ${hidden} wide`,
  };
  if (!extraction) return { Model: "imported states", ...size };
  const { model, revision, data, template, anchor, code_steps, final_norm, blocks } = extraction;
  return {
    Model: revision === undefined ? model : `${model} at ${revision.slice(0, 10)}`,
    Data: data,
    Prompt: template === null ? "the question and a blank line" : `the chat template of ${template}`,
    ...size,
    "Last layer": `layer ${blocks}, ${final_norm ? "with" : "without"} the final norm`,
    "Marker token": anchor === "marker" ? "the end of the marker word" : "the one before the marker",
    "Code tokens from": code_steps === "middle" ? "the middle code step" : "all code steps",
    "Computed on": `${devices.join(", ")}, in float32`,
  };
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

export function probeTable({ setups, untestable }: Analysis): Html {
  const names = (classes: string[]): Html | string =>
    classes.length <= 6
      ? classes.join(", ")
      : html`<details>
          <summary>${classes.length} classes</summary>
          ${classes.join(", ")}
        </details>`;
  const tested = setups.map(({ probe, checkpoint, rows, eligible, problems, classes, leftOut }) => [
    probe,
    checkpoint,
    `${counted(rows.length, "row")}${rows.length < eligible ? ` sampled from ${eligible}` : ""}, ${counted(problems, "problem")}`,
    names(classes),
    names(leftOut),
  ]);
  const notRun = untestable.map(({ probe, checkpoint, reason }) => [
    probe,
    checkpoint,
    `Not run: ${reason}.`,
    "",
    "",
  ]);
  return table(
    ["Probe", "Checkpoint", "Data", "Classes", "Classes too small for the folds"],
    [...tested, ...notRun],
  );
}
