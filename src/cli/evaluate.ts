import type { Command } from "commander";
import { MEASURE_TITLES, MEASURES } from "../evaluate/judged.js";
import type { EvaluateOptions } from "../evaluate/options.js";
import { describeAccuracy, describeShare, type Summary } from "../evaluate/summary.js";
import type { Progress } from "../progress.js";
import { assignment, integer, list, repeated, SEED } from "./arguments.js";

export function defineEvaluate(command: Command, progress: Progress): void {
  command
    .requiredOption(
      "--data <files...>",
      "records with responses, as JSON Lines, a JSON array, CSV or Parquet",
    )
    .requiredOption("--out <folder>", "where to write scores.jsonl, summary.json and report.html")
    .option("--names <list>", "the files' names in tables (default: their stems)", list)
    .option("--executed <folders...>", "the folder that execute wrote for each file, to measure Code Acc")
    .option(
      "--methods <list>",
      "each file's method, such as self-dual, where generate did not write it",
      list,
    )
    .option("--by <column>", "the column to break scores down by (default: topic, subject or the like)")
    .option(
      "--field <role=name>",
      "which field holds what, such as response=output.text; repeatable",
      assignment,
    )
    .option("--problems <file>", "problems to join to the records on id")
    .option("--image-root <folder>", "the folder that image paths are relative to")
    .optionsGroup("For scores by a model:")
    .option(
      "--judge <model@url|file.yaml>",
      "a judge behind an OpenAI-compatible server; repeatable",
      repeated,
    )
    .option("--compare-rules", "also score without the pick-points and rules, at twice the cost")
    .option("--sheet <n>", "write a blind sheet of n items for people to score", integer)
    .option("--ratings <files...>", "scored sheets, to compare with the judges")
    .option(...SEED)
    .action(async ({ field, ...options }: EvaluateOptions & { field?: Record<string, string> }) => {
      const { evaluate } = await import("../evaluate/evaluate.js");
      const { summary, report } = await evaluate({ ...options, fields: field }, progress);
      console.log(`${scoreTable(summary)}\n${report}`);
    });
}

function scoreTable({ files, judges }: Summary): string {
  const byRule = [
    ["File", "Ans Acc", "Code Acc"],
    ...files.map(({ name, ans_acc, code_acc }) => [
      name,
      describeAccuracy(ans_acc),
      describeAccuracy(code_acc),
    ]),
  ];
  const byJudge = judges.map((judge, index) => [
    [`Model-labelled by ${judge}`, ...MEASURES.map((measure) => MEASURE_TITLES[measure])],
    ...files.map(({ name, judged }) => [
      name,
      ...MEASURES.map((measure) => describeShare(judged[index][measure])),
    ]),
  ]);
  return [byRule, ...byJudge].map(aligned).join("\n\n");
}

function aligned(cells: string[][]): string {
  const rows = cells.map((row) => row.map((cell) => cell.replace(/\p{Cc}/gu, " ")));
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column]))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}
