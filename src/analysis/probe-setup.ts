import { groupedFolds } from "../numerics/folds.js";
import { groupBy, stratifiedSample } from "../numerics/sampling.js";
import { cell, countProblems, distinct, numbered } from "./cells.js";
import type { AnalyzeSettings } from "./options.js";
import type { ProbeDefinition } from "./probe-definitions.js";
import { type Checkpoint, FOLDS, type ProbeSetup, type UntestableProbe } from "./results.js";

interface Example {
  row: number;
  group: string;
  label: string;
}

interface Selection {
  examples: Example[];
  classes: string[];
  leftOut: string[];
  eligible: number;
}

/** Chooses a probe's rows and classes in each checkpoint. A problem is in the same fold in all of them. */
export function setUpProbe(
  probe: ProbeDefinition,
  checkpoints: readonly Pick<Checkpoint, "name" | "rows">[],
  settings: AnalyzeSettings,
): (ProbeSetup | UntestableProbe)[] {
  const selections = checkpoints.map((checkpoint) => select(probe, checkpoint, settings));
  const foldOf = assignFolds(
    selections.filter(({ classes }) => classes.length >= 2),
    settings.seed,
  );

  return selections.map(({ examples, classes, leftOut, eligible }, index) => {
    const identity = { checkpoint: checkpoints[index].name, probe: probe.name };
    if (classes.length + leftOut.length === 0) return { ...identity, reason: "the store has no such rows" };
    if (classes.length < 2) {
      return { ...identity, reason: `fewer than two classes occur in ${probe.minProblems} or more problems` };
    }
    const folds = Int32Array.from(examples, ({ group }) => foldOf.get(group) ?? -1);
    if (new Set(folds).size < 2) return { ...identity, reason: "all its problems fall in one fold" };
    return {
      ...identity,
      title: probe.title ?? probe.name,
      classifiers: [...new Set(probe.classifiers), "majority"],
      rows: examples.map(({ row }) => row),
      labels: Int32Array.from(examples, ({ label }) => classes.indexOf(label)),
      folds,
      classes,
      problems: countProblems(examples),
      leftOut,
      eligible,
    };
  });
}

function select(
  probe: ProbeDefinition,
  { rows }: Pick<Checkpoint, "rows">,
  { maxRows, seed }: AnalyzeSettings,
): Selection {
  const filters = Object.entries(probe.rows);
  const classOf = new Map(
    Object.entries(probe.classes ?? {}).flatMap(([name, values]) => values.map((value) => [value, name])),
  );
  const all = rows.flatMap((row, index): Example[] => {
    if (!filters.every(([column, values]) => values.includes(cell(row, column) ?? ""))) return [];
    const value = cell(row, probe.label);
    const label = value !== undefined && probe.classes ? (classOf.get(value) ?? probe.otherwise) : value;
    return label === undefined ? [] : [{ row: index, group: row.group, label }];
  });

  const inLargeClasses = (examples: Example[]): Example[] => {
    const byLabel = [...groupBy(examples, ({ label }) => label)];
    const large = new Set(
      byLabel.filter(([, members]) => countProblems(members) >= probe.minProblems).map(([label]) => label),
    );
    return examples.filter(({ label }) => large.has(label));
  };
  const eligible = inLargeClasses(all);
  // Sampling can itself leave a class too small.
  const examples = inLargeClasses(stratifiedSample(eligible, ({ label }) => label, maxRows, seed));
  const classes = distinct(examples.map(({ label }) => label));
  const leftOut = distinct(all.map(({ label }) => label)).filter((label) => !classes.includes(label));
  return { examples, classes, leftOut, eligible: eligible.length };
}

function assignFolds(selections: readonly Selection[], seed: number): Map<string, number> {
  // A problem counts again only where a checkpoint labels it differently, and then in strata of that checkpoint's own.
  // So a second checkpoint with the same labels leaves the first one's folds as they were.
  const firstLabels = new Map<string, string>();
  const examples = selections.flatMap((selection, index) =>
    [...groupBy(selection.examples, ({ group }) => group)].flatMap(([group, members]) => {
      const labels = JSON.stringify(distinct(members.map(({ label }) => label)));
      const first = firstLabels.get(group);
      firstLabels.set(group, first ?? labels);
      if (first === undefined) return members;
      return first === labels
        ? []
        : members.map((member) => ({ ...member, label: `${index}\0${member.label}` }));
    }),
  );
  if (examples.length === 0) return new Map();
  const [labels, groups] = [
    numbered(examples.map(({ label }) => label)),
    numbered(examples.map(({ group }) => group)),
  ];
  const folds = groupedFolds(labels, groups, { folds: FOLDS, seed });
  return new Map(examples.map(({ group }, index) => [group, folds[index]]));
}
