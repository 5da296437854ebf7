import { groupBy } from "../numerics/sampling.js";
import type { Row } from "../store/tables.js";
import type { Checkpoint } from "./results.js";
import { isStepRow } from "./row-sets.js";

/** How a checkpoint's rows correspond to the base's. */
export interface Pairing {
  /** The problems that both have. */
  shared: Set<string>;
  /** The base's row for each of the checkpoint's that has one. Empty unless both read the same tokens. */
  partners: Map<number, number>;
  /** Whether that rests on the rows alone, because a store does not record its traces' ids. */
  assumed: boolean;
}

/**
 * Rows pair up only if every trace that both have was read as the same tokens. Were traces paired one by one, a
 * comparison of own texts would pass for one of same tokens on the few that two checkpoints happened to write alike.
 */
export function pairRows(base: Checkpoint, other: Checkpoint): Pairing {
  const groups = new Set(base.rows.map(({ group }) => group));
  const shared = new Set(other.rows.map(({ group }) => group).filter((group) => groups.has(group)));
  const [ours, theirs] = [base, other].map(readings);
  const partners = new Map<number, number>();
  let assumed = false;
  for (const [trace, reading] of theirs) {
    const original = ours.get(trace);
    if (!original) continue;
    if (!sameTokens(original, reading)) return { shared, partners: new Map(), assumed: false };
    assumed ||= !original.ids || !reading.ids;
    for (const [place, row] of reading.places) {
      const partner = original.places.get(place);
      if (partner !== undefined) partners.set(row, partner);
    }
  }
  return { shared, partners, assumed };
}

/** What a store knows of one trace. */
interface Reading {
  ids: number[] | undefined;
  /** Its rows, keyed by all that says which token each is. */
  places: Map<string, number>;
  /** The keys of its step rows. */
  steps: string[];
  /** Whether every step row has a position. */
  positioned: boolean;
}

function readings({ rows, traces }: Checkpoint): Map<string, Reading> {
  const idsOf = new Map(traces.map(({ trace, ids }) => [trace, ids]));
  const placeOf = ({ site, step, token, token_id }: Row): string =>
    JSON.stringify([site, step, token, token_id]);
  const byTrace = groupBy(rows.keys(), (row) => JSON.stringify([rows[row].trace, rows[row].group]));
  return new Map(
    [...byTrace].map(([trace, own]) => {
      const places = [...groupBy(own, (row) => placeOf(rows[row]))].flatMap(([place, alike]) =>
        alike.map((row, turn): [string, number] => [`${place}${turn}`, row]),
      );
      const steps = places.filter(([, row]) => isStepRow(rows[row]));
      const reading = {
        ids: idsOf.get(rows[own[0]].trace),
        places: new Map(places),
        steps: steps.map(([place]) => place),
        positioned: steps.every(([, row]) => typeof rows[row].token === "number"),
      };
      return [trace, reading];
    }),
  );
}

function sameTokens(a: Reading, b: Reading): boolean {
  if (a.ids && b.ids) return a.ids.join() === b.ids.join();
  const [fewer, more] = a.steps.length <= b.steps.length ? [a, b] : [b, a];
  // Positions that agree show a filtered copy to be of the same text. Without them, the steps are all there is to go by.
  const comparable = (a.positioned && b.positioned) || a.steps.length === b.steps.length;
  return comparable && fewer.steps.every((place) => more.places.has(place));
}
