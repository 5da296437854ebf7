import { ByteWriter, ParquetWriter } from "hyparquet-writer";

type SchemaElement = ConstructorParameters<typeof ParquetWriter>[0]["schema"][number];

/** A value's type: a list is written as `[its element's]`, and a struct as its fields'. Any value may be null. */
export type ParquetType = "text" | "bytes" | "integer" | "boolean" | readonly [ParquetType] | ParquetColumns;

export interface ParquetColumns {
  readonly [name: string]: ParquetType;
}

/** A Parquet file in pieces, with a row group for each batch, so that only one is ever in memory. */
export async function* parquet(
  columns: ParquetColumns,
  batches: AsyncIterable<Record<string, unknown>[]>,
  metadata: Record<string, string> = {},
): AsyncIterable<Uint8Array> {
  const bytes = new ByteWriter();
  const [root, ...fields] = elementsOf("root", columns);
  const writer = new ParquetWriter({
    writer: bytes,
    schema: [{ ...root, repetition_type: undefined }, ...fields],
    statistics: false,
    kvMetadata: Object.entries(metadata).map(([key, value]) => ({ key, value })),
  });
  function drained(): Uint8Array {
    const piece = new Uint8Array(bytes.buffer.slice(0, bytes.index));
    bytes.index = 0;
    return piece;
  }
  for await (const rows of batches) {
    const columnData = Object.keys(columns).map((name) => ({ name, data: rows.map((row) => row[name]) }));
    await writer.write({ columnData, rowGroupSize: rows.length });
    yield drained();
  }
  await writer.finish();
  yield drained();
}

function elementsOf(name: string, type: ParquetType): SchemaElement[] {
  const element = { name, repetition_type: "OPTIONAL" } as const;
  if (type === "text") return [{ ...element, type: "BYTE_ARRAY", converted_type: "UTF8" }];
  if (type === "bytes") return [{ ...element, type: "BYTE_ARRAY" }];
  if (type === "integer") return [{ ...element, type: "INT32" }];
  if (type === "boolean") return [{ ...element, type: "BOOLEAN" }];
  const children = Object.entries<ParquetType>(type as ParquetColumns);
  if (!Array.isArray(type))
    return [
      { ...element, num_children: children.length },
      ...children.flatMap((child) => elementsOf(...child)),
    ];
  return [
    { ...element, converted_type: "LIST", num_children: 1 },
    { name: "list", repetition_type: "REPEATED", num_children: 1 },
    ...elementsOf("element", children[0][1]),
  ];
}
