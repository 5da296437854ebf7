import type { Content } from "../formats/writing.js";
import { type Html, html, table } from "../report/html.js";
import { pageShell } from "../report/shell.js";
import { scoreFigures } from "./charts.js";
import { judgedSections } from "./judged-tables.js";
import type { Score } from "./score.js";
import { selfDualSections } from "./self-dual-tables.js";
import { describeAccuracy, type FileSummary, type Summary, type Tally, titleOf } from "./summary.js";

const COLUMNS = [
  "Records",
  "Ans Acc",
  "Code Acc",
  "Blocks that ran",
  "Without code",
  "Unscored",
  "Truncated",
];

/** Enough to check the grading by eye, and few enough for the page to open at once. */
const MOST_LISTED = 200;
const LONGEST_CELL = 160;

/** The page and its figures, keyed by their paths in the output folder. */
export async function reportFiles(
  summary: Summary,
  scores: readonly Score[],
  notices: readonly string[],
): Promise<Record<string, Content>> {
  const figures = scoreFigures(summary);
  // Vega takes longer to load than a small file takes to grade.
  const drawn =
    figures.length === 0 ? [] : await (await import("../report/render.js")).renderFigures(figures);
  const files = drawn.flatMap(({ name, spec, svg, png }) =>
    Object.entries({ "vl.json": JSON.stringify(spec), svg, png }).map(
      ([ending, content]) => [`figures/${name}.${ending}`, content] as const,
    ),
  );
  function figure(name: string): Html {
    const index = figures.findIndex((each) => each.name === name);
    if (index < 0) return html``;
    const { title, caption } = figures[index];
    const source = `data:image/svg+xml;base64,${Buffer.from(drawn[index].svg).toString("base64")}`;
    return html`<figure>
      <img src="${source}" alt="${title}" style="max-width: 100%" />
      <figcaption>
        ${caption} <a href="figures/${name}.svg">SVG</a>, <a href="figures/${name}.png">PNG</a>
      </figcaption>
    </figure>`;
  }
  return { ...Object.fromEntries(files), "report.html": scoresPage(summary, scores, notices, figure) };
}

function scoresPage(
  summary: Summary,
  scores: readonly Score[],
  notices: readonly string[],
  figure: (name: string) => Html,
): string {
  const { stepscope, files } = summary;
  const isExecuted = files.some((file) => file.code_acc !== null);
  return pageShell(
    "Scores",
    html`<p class="quiet">
        Stepscope ${stepscope}. The numbers are in <a href="summary.json">summary.json</a> and
        <a href="scores.jsonl">scores.jsonl</a>.
      </p>
      ${table(
        ["File", ...COLUMNS],
        files.map((file) => [titleOf(file), ...cells(file)]),
      )}
      <p>
        <b>Ans Acc</b> is the share of the scored records whose final answer is the reference's. Answers are
        compared by rule, with no judge, so one in words must match word for word. Square brackets hold 95%
        intervals over problems.
      </p>
      <p>
        <b>Code Acc</b> is the share of the records with code whose Python blocks all ran without an error. It
        does not say that the code is right.
        ${isExecuted ? "" : "It was not measured: run execute, and give its folder as --executed."}
      </p>
      ${notices.map((notice) => html`<p class="notice">${notice}</p>`)} ${figure("accuracy")}
      ${selfDualSections(summary, figure)} ${judgedSections(summary, figure)}
      ${files.map((file) => section(file, scores))}`,
  );
}

function section(file: FileSummary, scores: readonly Score[]): Html {
  const topics = file.topics.map((topic) => [topic.topic ?? "(none)", ...cells(topic)]);
  const wrong = scores.filter(({ name, correct }) => name === file.name && correct === false);
  const rows = wrong
    .slice(0, MOST_LISTED)
    .map(({ trace, prediction, reference, origin }) => [trace, prediction, reference, origin].map(shortened));
  const extent = wrong.length > MOST_LISTED ? `the first ${MOST_LISTED} of ` : "";
  return html`<h2>${titleOf(file)}</h2>
    ${file.by === null ? "" : table([file.by, ...COLUMNS], topics)}
    <details>
      <summary>Wrong answers: ${extent}${wrong.length.toLocaleString("en")}</summary>
      ${table(["Trace", "Prediction", "Reference", "Found as"], rows)}
    </details>`;
}

function cells(tally: Tally): string[] {
  const accuracies = [tally.ans_acc, tally.code_acc, tally.block_acc].map((each) =>
    describeAccuracy(each, true),
  );
  const counts = [tally.without_code, tally.unscored, tally.truncated];
  return [tally.records, ...accuracies, ...counts].map((cell) => cell.toLocaleString("en"));
}

function shortened(text: string | null): string {
  if (text === null) return "—";
  return text.length > LONGEST_CELL ? `${text.slice(0, LONGEST_CELL)}…` : text;
}
