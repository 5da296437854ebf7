import { join } from "node:path";
import type { NewList } from "../formats/lists.js";
import { openExecuted } from "../sandbox/executed.js";
import type { CodeBlock } from "../traces/span.js";
import type { Trace } from "../traces/trace.js";

/** A picture of a trace: one that its code drew, or with `step` null one of the record's own. */
export interface Diagram {
  step: number | null;
  path: string;
}

/** In order. Without the folder that `execute` wrote for `data`, there are only the records' own. */
export async function openDiagrams(
  executed: string | undefined,
  data: string,
  newList: NewList,
): Promise<(trace: Trace, blocks: readonly CodeBlock[]) => Diagram[]> {
  const resultsOf = executed === undefined ? () => [] : await openExecuted(executed, data, newList);
  return ({ trace, images }, blocks) => [
    ...images.map((path) => ({ step: null, path })),
    // By the blocks' own steps, which follow this command's markers. A block that failed may have drawn only half.
    ...resultsOf(trace, blocks).flatMap(({ ok, images: files }, index) =>
      ok ? files.map((file) => ({ step: blocks[index].step, path: join(executed ?? "", file) })) : [],
    ),
  ];
}
