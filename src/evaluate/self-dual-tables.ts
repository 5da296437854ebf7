import { type Html, html, table } from "../report/html.js";
import type { Point } from "./curves.js";
import type { PathSummary } from "./outcomes.js";
import { describeAccuracy, describeShare, type FileSummary, type Summary, titleOf } from "./summary.js";

/** Self-Dual's measures, each where the files have what it needs. `figure` gives a chart by its name. */
export function selfDualSections(summary: Summary, figure: (name: string) => Html): Html[] {
  return [
    ...methods(summary.files),
    ...samples(summary.files, figure),
    ...complementarity(summary, figure),
    ...paths(summary.files, figure),
  ];
}

function methods(files: readonly FileSummary[]): Html[] {
  const mean = (value: number | null): string =>
    value?.toLocaleString("en", { maximumFractionDigits: 1 }) ?? "—";
  const rows = files.flatMap(({ cost, ...file }) => {
    if (!cost) return [];
    const method = `${file.method ?? "several"}${file.tool === false ? ", no tool" : ""}`;
    const means = [cost.calls, cost.prompt_tokens, cost.completion_tokens].map(mean);
    return [[titleOf(file), method, describeShare(file.ans_acc), ...means]];
  });
  if (rows.length === 0) return [];
  return [
    html`<h2>Accuracy and cost</h2>
      ${table(["File", "Method", "Ans Acc", "Calls", "Tokens read", "Tokens written"], rows)}
      <p class="quiet">Means for one answer. A call that was reused from another method counts in both.</p>`,
  ];
}

/** One row a k. */
function byK(curves: Record<string, readonly Point[]>): Html {
  const columns = Object.values(curves);
  const rows = columns[0].map(({ k }) => [
    k,
    ...columns.map((points) => describeShare(points.find((point) => point.k === k))),
  ]);
  return table(["k", ...Object.keys(curves)], rows);
}

function samples(files: readonly FileSummary[], figure: (name: string) => Html): Html[] {
  const tables = files.flatMap(({ curves, ...file }) =>
    curves && curves.samples.least > 1
      ? [
          html`<details>
            <summary>${titleOf(file)}: ${curves.pass_at_k[0].n} problems</summary>
            ${byK({ "pass@k": curves.pass_at_k, "maj@k": curves.maj_at_k })}
          </details>`,
        ]
      : [],
  );
  if (tables.length === 0) return [];
  return [
    html`<h2>Several samples</h2>
      <p>
        <b>pass@k</b> is the chance that one of k samples is right, and <b>maj@k</b> that their commonest
        answer is. A tie is split evenly, and a sample without an answer has no vote.
      </p>
      ${figure("samples")} ${tables}`,
  ];
}

function complementarity(summary: Summary, figure: (name: string) => Html): Html[] {
  if (summary.complementarity.length === 0) return [];
  const tables = summary.complementarity.map(
    ({ cot, pal, curves }) =>
      html`<h3>${cot} and ${pal}, on the ${curves.union[0].n} problems that both have</h3>
        ${byK({
          CoT: curves.cot,
          PAL: curves.pal,
          Union: curves.union,
          Intersection: curves.intersection,
          "Symmetric difference": curves.symmetric_difference,
        })}`,
  );
  return [
    html`<h2>CoT and PAL</h2>
      <p>
        The share of problems that either method solves, that both do, and that only one does. The union at k
        spends 2k samples, so compare it with one method at 2k.
      </p>
      ${figure("complementarity")} ${tables}`,
  ];
}

function paths(files: readonly FileSummary[], figure: (name: string) => Html): Html[] {
  const measured = files.flatMap((file): [string, PathSummary][] =>
    file.paths ? [[titleOf(file), file.paths]] : [],
  );
  if (measured.length === 0) return [];
  const counts = measured.map(([name, own]) => [
    name,
    own.n,
    ...Object.values(own.counts).map((count) => count ?? "—"),
  ]);
  const ratios = measured.map(([name, { C_NL, C_PL, SCR, DCR }]) => [
    name,
    ...[C_NL, C_PL, SCR, DCR].map((ratio) => (ratio ? describeAccuracy(ratio, true) : "—")),
  ]);
  return [
    html`<h2>The two paths</h2>
      <p>
        The first letter says whether the paths' answers are <b>c</b>oncordant or <b>d</b>iscordant, and the
        second whether the final answer is <b>c</b>orrect or an <b>e</b>rror. NL and PL say which path was
        right; in double CoT, NL is the first. Badcode is a program that fails or gives nothing, and No2Paths
        a response that lacks a path or its answer. FN is a final answer that the rules reject and the first
        judge accepts, so it is model-labelled.
      </p>
      ${table(["File", "Records", ...Object.keys(measured[0][1].counts)], counts)} ${figure("outcomes")}
      ${table(["File", "C_NL", "C_PL", "SCR", "DCR"], ratios)}
      <p>
        Where the paths disagree, <b>C_NL</b> and <b>C_PL</b> are how often each is right, and <b>DCR</b> how
        often the final answer is. <b>SCR</b> is (CC + DC) / (CC + DC + DE).
      </p>`,
  ];
}
