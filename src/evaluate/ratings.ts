import { basename } from "node:path";
import { InputError } from "../errors.js";
import { digestOf } from "../formats/digest.js";
import { TOP_SCORE } from "../judge/scores.js";
import { fieldNames, spelling } from "../traces/fields.js";
import { quote, type Row } from "../traces/row.js";
import { readRows } from "../traces/rows.js";
import { type Agreement, agreementOf, forEachOf } from "./agreement.js";
import { readingOf } from "./judged-summary.js";
import { type Measure, MEASURES } from "./judged.js";
import type { Material } from "./material.js";
import type { Score } from "./score.js";

export const SCORE_COLUMNS: Record<Measure, string> = {
  text: "text_score",
  ans_acc: "answer_score",
  code: "diagram_score",
  text_code: "text_code_score",
};

/** A row of a sheet. Scores run from 0 to 1, as a judge's do. */
interface SheetRow {
  item: string;
  where: string;
  scores: Record<Measure, number | undefined>;
}

/** A scored sheet, matched with its records. */
export interface Ratings {
  rater: string;
  items: { score: Score; scores: SheetRow["scores"] }[];
}

export interface RaterAgreement extends Record<Measure, Agreement> {
  rater: string;
  judge: string;
}

/** An item is named by a digest of what it shows, so a sheet needs no key, and cannot be matched with other responses. */
export function itemsOf(records: readonly Material[]): Map<string, Material> {
  return new Map(
    records.map((record) => [
      `item-${digestOf([record.score.problem, record.response.text]).slice(0, 12)}`,
      record,
    ]),
  );
}

export async function readSheet(file: string): Promise<SheetRow[]> {
  const rows = await readRows(file);
  if (!fieldNames(rows).some((name) => spelling(name) === "item"))
    throw new InputError(`${file} has no column "item". Score a copy of the sheet.csv that --sheet writes.`);
  return rows.flatMap((row) => {
    const item = cellOf(row, "item").toLowerCase();
    const scores = forEachOf(MEASURES, (name) => scoreOf(row, SCORE_COLUMNS[name]));
    const isBlank = item === "" && Object.values(scores).every((score) => score === undefined);
    return isBlank ? [] : [{ item, where: row.where, scores }];
  });
}

function cellOf({ written, value }: Row, column: string): string {
  const cell = Object.entries(written ?? value).find(([name]) => spelling(name) === column)?.[1] ?? "";
  return (typeof cell === "string" ? cell : JSON.stringify(cell)).trim();
}

function scoreOf(row: Row, column: string): number | undefined {
  const cell = cellOf(row, column);
  if (/^(?:n\/?a|nan|[-–—])?$/i.test(cell)) return undefined;
  const score = /^\d(?:[.,]\d+)?(?:e[-+]?\d+)?$/i.test(cell) ? Number(cell.replace(",", ".")) : NaN;
  if (!(score <= TOP_SCORE))
    throw new InputError(
      `${row.where}: ${column} is ${quote(cell)}. Write a number from 0 to 5, or leave the cell empty.`,
    );
  return score / TOP_SCORE;
}

export async function readRatings(
  files: readonly string[],
  records: readonly Material[],
): Promise<Ratings[]> {
  const known = itemsOf(records);
  const names = files.map((file) => basename(file));
  const ratings: Ratings[] = [];
  for (const [index, file] of files.entries()) {
    const seen = new Set<string>();
    const items = (await readSheet(file)).map(({ item, where, scores }) => {
      const record = known.get(item);
      if (!record)
        throw new InputError(
          `${where}: the item ${quote(item)} is none of these records. Give the --data that the sheet was made from.`,
        );
      if (seen.has(item))
        throw new InputError(
          `${where}: ${item} is listed twice. Give each person's scores in a file of their own.`,
        );
      seen.add(item);
      return { score: record.score, scores };
    });
    if (items.every(({ scores }) => Object.values(scores).every((score) => score === undefined)))
      throw new InputError(`${file} has no scores in any of ${Object.values(SCORE_COLUMNS).join(", ")}.`);
    ratings.push({ rater: new Set(names).size === names.length ? names[index] : file, items });
  }
  return ratings;
}

export function raterAgreements(ratings: readonly Ratings[], judges: readonly string[]): RaterAgreement[] {
  return ratings.flatMap(({ rater, items }) =>
    judges.map((judge) => ({
      rater,
      judge,
      ...forEachOf(MEASURES, (name) =>
        agreementOf(
          items,
          ({ scores }) => scores[name],
          ({ score }) => readingOf(judge, name)(score),
        ),
      ),
    })),
  );
}
