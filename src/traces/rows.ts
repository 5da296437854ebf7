import { statSync } from "node:fs";
import { extname } from "node:path";
import { InputError } from "../errors.js";
import { collect, inMemory, type NewList } from "../formats/lists.js";
import { csvRows } from "./csv-rows.js";
import { folderRows } from "./folder-rows.js";
import { jsonRows } from "./json-rows.js";
import { parquetRows } from "./parquet-rows.js";
import type { Row } from "./row.js";

export type { Row };

/** The records of a JSON Lines, JSON, CSV or Parquet file, or of a folder of single ones, in order. There is at least one. */
export async function readRows(file: string): Promise<Row[]> {
  return [...(await collect(streamRows(file, inMemory), inMemory))];
}

/** The same, one at a time. The file is read once, since it may be a pipe. */
export async function* streamRows(file: string, newList: NewList): AsyncIterable<Row> {
  let isEmpty = true;
  for await (const row of rowsByFormat(file, newList)) {
    isEmpty = false;
    yield row;
  }
  if (isEmpty) {
    throw new InputError(`${file} has no records. Check that it is the right file and was written in full.`);
  }
}

function rowsByFormat(file: string, newList: NewList): AsyncIterable<Row> {
  if (statSync(file, { throwIfNoEntry: false })?.isDirectory()) return folderRows(file);
  switch (extname(file).toLowerCase()) {
    case ".parquet":
    case ".pq":
      return parquetRows(file);
    case ".csv":
    case ".tsv":
      return csvRows(file, newList);
    case ".xlsx":
    case ".xls":
    case ".ods":
      throw new InputError(`${file} is a spreadsheet. Save the sheet as CSV (UTF-8).`);
    case ".gz":
    case ".zip":
    case ".zst":
      throw new InputError(`${file} is compressed. Unpack it first.`);
    default:
      return jsonRows(file);
  }
}
