import { stringify } from "csv-stringify/sync";

/** CSV in batches. Text that a spreadsheet would run as a formula gets a leading apostrophe; numbers stay numbers. */
export function* csv(columns: string[], batches: Iterable<object[]>): Iterable<string> {
  yield stringify([columns]);
  for (const batch of batches) {
    yield stringify(batch, {
      columns,
      escape_formulas: true,
      cast: { number: (value) => ({ value: String(value), escape_formulas: false }), boolean: String },
    });
  }
}
