import { type Html, html, table } from "../report/html.js";
import { pageShell } from "../report/shell.js";
import { caveats } from "./caveats.js";
import type { Score } from "./score.js";
import { describeAccuracy, type FileSummary, type Summary, type Tally } from "./summary.js";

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

export function scoresPage({ stepscope, files }: Summary, scores: readonly Score[]): string {
  const notices = files.flatMap((file) => caveats(file, scores));
  const isExecuted = files.some((file) => file.code_acc !== null);
  return pageShell(
    "Scores",
    html`<p class="quiet">
        Stepscope ${stepscope}. The numbers are in <a href="summary.json">summary.json</a> and
        <a href="scores.jsonl">scores.jsonl</a>.
      </p>
      ${table(
        ["File", ...COLUMNS],
        files.map((file) => [title(file), ...cells(file)]),
      )}
      <p>
        <b>Ans Acc</b> is the share of the scored records whose final answer is the reference's. Answers are
        compared by rule, with no judge, so one in words must match word for word.
      </p>
      <p>
        <b>Code Acc</b> is the share of the records with code whose Python blocks all ran without an error. It
        does not say that the code is right.
        ${isExecuted ? "" : "It was not measured: run execute, and give its folder as --executed."}
      </p>
      ${notices.map((notice) => html`<p class="notice">${notice}</p>`)}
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
  return html`<h2>${title(file)}</h2>
    ${file.by === null ? "" : table([file.by, ...COLUMNS], topics)}
    <details>
      <summary>Wrong answers: ${extent}${wrong.length.toLocaleString("en")}</summary>
      ${table(["Trace", "Prediction", "Reference", "Found as"], rows)}
    </details>`;
}

function title({ name, synthetic, records }: FileSummary): string {
  return synthetic === 0 ? name : `${name} (${synthetic < records ? "partly " : ""}synthetic)`;
}

function cells(tally: Tally): string[] {
  const accuracies = [tally.ans_acc, tally.code_acc, tally.block_acc].map(describeAccuracy);
  const counts = [tally.without_code, tally.unscored, tally.truncated];
  return [tally.records, ...accuracies, ...counts].map((cell) => cell.toLocaleString("en"));
}

function shortened(text: string | null): string {
  if (text === null) return "—";
  return text.length > LONGEST_CELL ? `${text.slice(0, LONGEST_CELL)}…` : text;
}
