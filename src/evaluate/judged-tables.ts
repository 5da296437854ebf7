import { type Html, html, table } from "../report/html.js";
import { decimal, withInterval } from "../report/tables/table.js";
import type { Agreement } from "./agreement.js";
import type { JudgedTally } from "./judged-summary.js";
import { GRADED_MEASURES, MEASURE_TITLES, MEASURES } from "./judged.js";
import { type Summary, titleOf } from "./summary.js";

const COLUMNS = ["Ans Acc", "Text", "Code Acc", "Code", "Text–Code", "Average", "Missing"];

const shown = (value: number | null): string => (value === null ? "—" : decimal(value, 2));

/** GeoMathCode's measures, each where the files have what it needs. `figure` gives a chart by its name. */
export function judgedSections(summary: Summary, figure: (name: string) => Html): Html[] {
  return [
    ...summary.judges.map((_, index) => scores(summary, index, figure)),
    ...ablations(summary),
    ...judges(summary),
    ...raters(summary),
  ];
}

function cells(tally: JudgedTally): (string | number)[] {
  const { ans_acc, text, code_acc, code, text_code, average } = tally;
  const shares = [ans_acc, text, code_acc, code, text_code].map((share) =>
    share ? withInterval(share.value, share, 2) : "—",
  );
  return [...shares, shown(average), MEASURES.reduce((sum, name) => sum + tally[name].missing, 0)];
}

function scores({ files, judges }: Summary, index: number, figure: (name: string) => Html): Html {
  const own = files.map((file) => ({ title: titleOf(file), by: file.by, ...file.judged[index] }));
  const topics = own.flatMap(({ title, by, topics: rows }) =>
    by === null
      ? []
      : html`<details>
          <summary>${title}, by ${by}</summary>
          ${table(
            [by, ...COLUMNS],
            rows.map((row) => [row.topic ?? "(none)", ...cells(row)]),
          )}
        </details>`,
  );
  const both = ({ pearson, spearman, n }: Agreement): string =>
    `${shown(pearson)} / ${shown(spearman)} (${n})`;
  const correlations = own.flatMap(({ title, correlations: { with_rules, without_rules } }) =>
    Object.entries({ with: with_rules, without: without_rules }).flatMap(([rules, row]) =>
      row ? [[title, rules, ...GRADED_MEASURES.map((name) => both(row[name]))]] : [],
    ),
  );
  return html`<h2>Model-labelled by ${judges[index]}</h2>
    <p>
      Scores run from 0 to 1. Here <b>Ans Acc</b> is by rule for choices and numbers, and the judge's for
      other answers that the rules reject. <b>Text</b> is the mean of the shares of a problem's pick-points
      and rules that the reasoning meets. <b>Code</b>, its mathematical correctness, and <b>Text–Code</b>, its
      consistency with the text, are of the records that have code. A score that the judge failed to give is
      missing, and in no mean.
    </p>
    ${table(
      ["File", ...COLUMNS],
      own.map((row) => [row.title, ...cells(row)]),
    )}
    ${figure(`judged-${index + 1}`)} ${topics}
    <h3>Correlation with Ans Acc: Pearson / Spearman (records)</h3>
    ${table(["File", "Rule instruction", ...GRADED_MEASURES.map((name) => MEASURE_TITLES[name])], correlations)}`;
}

function ablations({ code_ablations: rows }: Summary): Html[] {
  if (rows.length === 0) return [];
  const body = rows.map(
    ({ with_code, without_code, model_labelled_by: judge, measure, problems, means, difference }) => [
      `${with_code} against ${without_code}`,
      measure === "average" ? "Average" : MEASURE_TITLES[measure],
      judge === null ? "by rule" : `model-labelled by ${judge}`,
      problems,
      shown(means.with_code),
      shown(means.without_code),
      withInterval(difference.value, difference, 2),
    ],
  );
  return [
    html`<h2>With and without code</h2>
      ${table(["Files", "Score", "Graded", "Problems", "With code", "Without", "Difference"], body)}`,
  ];
}

function judges({ judge_agreement: rows }: Summary): Html[] {
  if (rows.length === 0) return [];
  const body = rows.map((row) => [
    ...row.judges,
    ...[...MEASURES, "accepted" as const].map((key) => `${shown(row[key].spearman)} (${row[key].n})`),
  ]);
  const titles = MEASURES.map((name) => MEASURE_TITLES[name]);
  return [
    html`<h2>Agreement between judges: Spearman (records)</h2>
      ${table(["Judge", "Judge", ...titles, "Judged answers only"], body)}
      <p class="quiet">
        Ans Acc includes the answers that the rules settle, on which judges cannot differ.
      </p>`,
  ];
}

function raters({ rater_agreement: rows }: Summary): Html[] {
  if (rows.length === 0) return [];
  const body = rows.flatMap((row) =>
    MEASURES.filter((name) => row[name].n > 0).map((name) => {
      const { n, spearman, same_verdict, kappa } = row[name];
      return [row.rater, row.judge, MEASURE_TITLES[name], n, ...[spearman, same_verdict, kappa].map(shown)];
    }),
  );
  return [
    html`<h2>Agreement with the scored sheets</h2>
      ${table(["Sheet", "Judge", "Score", "Items", "Spearman", "Same verdict", "Cohen's κ"], body)}
      <p class="quiet">
        A verdict is a pass from 3 of 5. The sheet's diagram score is set against Code. Ans Acc includes the
        answers that the rules settle, which the judge did not decide.
      </p>`,
  ];
}
