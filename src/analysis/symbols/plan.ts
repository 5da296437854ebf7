import { groupBy } from "../../numerics/sampling.js";
import { counted } from "../../progress.js";
import type { Row } from "../../store/tables.js";
import { cell, countProblems } from "../cells.js";
import type { AnalyzeSettings } from "../options.js";
import { defineProbe } from "../probe-definitions.js";
import { planProbe, type ProbePlan, withControls } from "../probe-plan.js";
import { setUpProbe } from "../probe-setup.js";
import type { ProblemOrder } from "../problems.js";
import { type Checkpoint, FOLDS } from "../results.js";
import { hasSymbol, spells } from "./notation.js";
import { type Modality, type SymbolCount, type SymbolName, SYMBOLS } from "./results.js";

export const MODALITIES: readonly Modality[] = ["code", "image"];

/** One symbol's probe in each modality that the store has, on the same traces and folds. */
export type ProbePair = Partial<Record<Modality, ProbePlan>>;

export interface SymbolPlan {
  count: SymbolCount;
  /** Empty where the symbol is too rare. */
  all: ProbePair;
  /** On the traces whose code does not spell the symbol. `all` itself where none does; empty where too few are left. */
  unspelled: ProbePair;
}

export interface SymbolsPlan {
  modalities: Modality[];
  /** Whether every trace's code is known, so that it can be told what it spells. */
  hasCode: boolean;
  symbols: SymbolPlan[];
}

/** A trace with a question and a pooled row in every modality that its store has. */
interface Pooled extends Row {
  question: string;
  code: string | undefined;
  places: Partial<Record<Modality, number>>;
}

/** Alongside the checkpoints. */
export function planSymbols(
  checkpoints: readonly Checkpoint[],
  order: ProblemOrder,
  settings: AnalyzeSettings,
): SymbolsPlan[] {
  const pooled = checkpoints.map(pooledTraces);
  const plans = pooled.map(({ modalities, traces }): SymbolsPlan => {
    const hasCode = traces.every(({ code }) => code !== undefined);
    return { modalities, hasCode, symbols: [] };
  });

  const probesOn = (symbol: SymbolName, suffix: string, keep: (trace: Pooled) => boolean): ProbePair[] => {
    const tables = pooled.map(({ traces }, index) => ({
      name: checkpoints[index].name,
      rows: traces
        .filter(keep)
        .map((trace) => ({ ...trace, label: hasSymbol(trace.question, symbol) ? "present" : "absent" })),
    }));
    const outcomes = setUpProbe(defineProbe(symbol, { label: "label" }), tables, settings);
    return outcomes.map((outcome, index) => {
      if ("reason" in outcome) return {};
      const inModality = (modality: Modality): ProbePlan => {
        const rows = outcome.rows.flatMap((row) => tables[index].rows[row].places[modality] ?? []);
        const names = { probe: `symbol-${symbol}-${modality}${suffix}`, title: `${symbol} in ${modality}` };
        const table = checkpoints[index].rows;
        const plan = planProbe({ ...outcome, ...names, rows }, table, order);
        return settings.controls ? withControls(plan, ["knn_z", "svm_z"], table, settings.seed) : plan;
      };
      return Object.fromEntries(pooled[index].modalities.map((modality) => [modality, inModality(modality)]));
    });
  };

  for (const symbol of SYMBOLS) {
    const isSpelled = ({ code }: Pooled): boolean => spells(code ?? "", symbol);
    const all = probesOn(symbol, "", () => true);
    const unspelled = probesOn(symbol, "/unspelled", (trace) => !isSpelled(trace));
    for (const [index, { modalities, traces }] of pooled.entries()) {
      if (traces.length === 0) continue;
      const problems = countProblems(traces);
      const present = countProblems(traces.filter(({ question }) => hasSymbol(question, symbol)));
      const spelled = countProblems(traces.filter(isSpelled));
      const note = modalities[0] in all[index] ? null : rarity(present, problems);
      const count = { checkpoint: checkpoints[index].name, symbol, problems, present };
      const controlled = settings.controls && modalities.length === 2 && plans[index].hasCode;
      plans[index].symbols.push({
        count: { ...count, prevalence: present / problems, spelled, note },
        all: all[index],
        unspelled: !controlled ? {} : spelled === 0 ? all[index] : unspelled[index],
      });
    }
  }
  return plans;
}

function rarity(present: number, problems: number): string {
  const kind = present < FOLDS || 2 * present <= problems ? "rare" : "common";
  return `too ${kind}: in ${present} of ${counted(problems, "problem")}`;
}

function pooledTraces({ rows, traces }: Checkpoint): { modalities: Modality[]; traces: Pooled[] } {
  const modalities = MODALITIES.filter((modality) => rows.some(({ site }) => site === `${modality}_pooled`));
  const questions = new Map(traces.map(({ trace, question }) => [trace, question]));
  const candidates = [...rows.keys()].filter((row) =>
    modalities.some((own) => rows[row].site === `${own}_pooled`),
  );
  const complete = [...groupBy(candidates, (row) => rows[row].trace)].flatMap(([trace, own]): Pooled[] => {
    const places: Pooled["places"] = Object.fromEntries(
      modalities.map((modality) => [modality, own.find((row) => rows[row].site === `${modality}_pooled`)]),
    );
    const question = questions.get(trace) ?? own.map((row) => cell(rows[row], "question")).find(Boolean);
    if (question === undefined || modalities.some((modality) => places[modality] === undefined)) return [];
    const code = places.code === undefined ? undefined : cell(rows[places.code], "text");
    return [{ trace, group: rows[own[0]].group, question, code, places }];
  });
  return { modalities, traces: complete };
}

/** Each probe once. */
export function symbolProbes({ symbols }: SymbolsPlan): ProbePlan[] {
  return [
    ...new Set(
      symbols.flatMap(({ all, unspelled }) => [all, unspelled].flatMap((pair) => Object.values(pair))),
    ),
  ];
}
