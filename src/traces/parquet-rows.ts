import { isUtf8 } from "node:buffer";
import { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { codeOf, InputError, messageOf } from "../errors.js";
import { refusePointer } from "../text.js";
import { isList, isObject, type Row } from "./row.js";

/** Read a row group at a time, which is the format's own unit. */
export async function* parquetRows(file: string): AsyncIterable<Row> {
  try {
    const source = await asyncBufferFromFile(file);
    refusePointer(file, Buffer.from(await source.slice(0, Math.min(source.byteLength, 64))));
    const metadata = await parquetMetadataAsync(source);
    let count = 0;
    for (const group of metadata.row_groups) {
      const range = { rowStart: count, rowEnd: count + Number(group.num_rows) };
      // Without `utf8: false`, an embedded image would be decoded as text and lose bytes.
      const records = await parquetReadObjects({
        file: source,
        metadata,
        ...range,
        compressors,
        utf8: false,
      });
      if (records.length !== Number(group.num_rows)) throw new Error("a row group has rows missing");
      for (const record of records) yield { value: jsonObject(record), where: `${file}, row ${++count}` };
    }
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(
      codeOf(error) === "ENOENT"
        ? `${file} does not exist.`
        : `${file} cannot be read as Parquet (${messageOf(error)}). Check that it is one whole Parquet file.`,
    );
  }
}

function jsonObject(record: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, jsonValue(value)]));
}

function jsonValue(value: unknown): unknown {
  if (typeof value === "bigint") {
    return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  }
  if (typeof value === "number") {
    return Number.isFinite(value) ? value : null;
  }
  if (value instanceof Date) {
    return value.toJSON();
  }
  if (value instanceof Uint8Array) {
    const bytes = Buffer.from(value);
    return isUtf8(bytes)
      ? bytes.toString()
      : `data:application/octet-stream;base64,${bytes.toString("base64")}`;
  }
  if (isList(value)) {
    return value.map(jsonValue);
  }
  return isObject(value) ? jsonObject(value) : (value ?? null);
}
