import { countProblems } from "../../analysis/cells.js";
import type { Analysis, Checkpoint } from "../../analysis/results.js";
import { groupBy } from "../../numerics/sampling.js";
import { counted } from "../../progress.js";
import { describeLayers } from "../../store/layers.js";
import { chunks } from "../charts/figure.js";
import type { Table } from "./table.js";

const CHECKPOINTS_A_TABLE = 3;

export function checkpointTables(all: readonly Checkpoint[]): Table[] {
  return chunks(all, CHECKPOINTS_A_TABLE).map((checkpoints, index) => {
    const facts = checkpoints.map(factsOf);
    const names = [...new Set(facts.flatMap((fact) => Object.keys(fact)))];
    return {
      name: `checkpoints-${index + 1}`,
      title: "The weights and data behind each checkpoint's states",
      notes: [],
      columns: ["Checkpoint", ...checkpoints.map(({ name }) => name)],
      prose: checkpoints.map((_, column) => column + 1),
      rows: names.map((name) => [name, ...facts.map((fact) => fact[name] ?? "")]),
    };
  });
}

function factsOf({
  manifest,
  rows,
  layers,
  devices,
  trainingStep,
}: Checkpoint): Partial<Record<string, string>> {
  const { extraction, hidden, fingerprint } = manifest;
  const sites = [...groupBy(rows, ({ site }) => site ?? "without a site")];
  const size = {
    ...(trainingStep !== null && { "Training step": trainingStep.toLocaleString("en") }),
    Traces: `${new Set(rows.map(({ trace }) => trace)).size}, of ${counted(countProblems(rows), "problem")}`,
    Rows: sites.map(([site, members]) => `${members.length.toLocaleString("en")} ${site}`).join(", "),
    Layers: `${describeLayers(layers)}; ${hidden} wide`,
  };
  if (!extraction) return { Model: "imported states", ...size };
  const { model, revision, adapter, data, template, anchor, code_steps, final_norm, blocks } = extraction;
  return {
    Model: revision === undefined ? model : `${model} at ${revision.slice(0, 10)}`,
    ...(adapter !== undefined && { Adapter: adapter }),
    ...(Object.hasOwn(fingerprint, "weights") && { "Weights' digest": fingerprint.weights.slice(0, 12) }),
    Data: data,
    Prompt: template === null ? "the question and a blank line" : `the chat template of ${template}`,
    ...size,
    "Last layer": `layer ${blocks}, ${final_norm ? "with" : "without"} the final norm`,
    "Marker token": anchor === "marker" ? "the end of the marker word" : "the one before the marker",
    "Code tokens from": code_steps === "middle" ? "the middle code step" : "all code steps",
    "Computed on": `${devices.join(", ")}, in float32`,
  };
}

export function probeTable({ setups, untestable, controls }: Analysis): Table {
  const tested = [...setups, ...controls.setups].map(
    ({ probe, checkpoint, rows, eligible, problems, classes, leftOut }) => [
      probe,
      checkpoint,
      `${counted(rows.length, "row")}${rows.length < eligible ? ` of ${eligible.toLocaleString("en")}` : ""}, ${counted(problems, "problem")}`,
      classes.join(", "),
      leftOut.join(", "),
    ],
  );
  const notRun = [...untestable, ...controls.untestable].map(({ probe, checkpoint, reason }) => [
    probe,
    checkpoint,
    `Not run: ${reason}.`,
    "",
    "",
  ]);
  return {
    name: "probes",
    title: "Each probe's rows and classes",
    notes: [],
    columns: ["Probe", "Checkpoint", "Data", "Classes", "Classes too small for the folds"],
    prose: [2, 3, 4],
    rows: [...tested, ...notRun],
  };
}
