import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../errors.js";
import { digestOf } from "../formats/digest.js";
import { Groups, inMemory, type NewList } from "../formats/lists.js";
import { validate } from "../formats/schema.js";
import { counted } from "../progress.js";
import { type BlockResult, blockResultSchema, RESULTS_FILE } from "./results.js";
import { quote } from "../traces/row.js";
import { streamRows } from "../traces/rows.js";
import type { CodeBlock } from "../traces/span.js";

/** The results of a trace's blocks, in order. It refuses results that are not those of exactly these blocks. */
export type Executed = (trace: string, blocks: readonly CodeBlock[]) => BlockResult[];

/** Opens the folder that `execute` wrote for the file `data`. */
export async function openExecuted(
  folder: string,
  data: string,
  newList: NewList = inMemory,
): Promise<Executed> {
  const file = join(folder, RESULTS_FILE);
  const advice = `Run: stepscope execute --data ${data} --out ${folder}`;
  if (!existsSync(file))
    throw new InputError(`${file} does not exist, so ${folder} is no folder of execute. ${advice}`);

  // Traces without code leave an empty file.
  const rows = (await stat(file)).size === 0 ? [] : streamRows(file, newList);
  const byTrace = new Groups<BlockResult>(newList);
  for await (const { value, where } of rows) {
    const result = validate(blockResultSchema, value, where);
    byTrace.add(result.trace, result);
  }
  return (trace, blocks) => {
    const own = byTrace.get(trace).sort((a, b) => a.block - b.block);
    if (own.length !== blocks.length) {
      throw new InputError(
        `${file} has ${counted(own.length, "result")} for trace ${quote(trace)}, which has ` +
          `${counted(blocks.length, "code block")} in ${data}. It is unfinished or of other records. ${advice}`,
      );
    }
    const stale = blocks.findIndex(({ source }, index) => own[index].source !== digestOf(source));
    if (stale >= 0) {
      throw new InputError(
        `${file} is stale: block ${stale + 1} of trace ${quote(trace)} in ${data} is not the code that was run. ${advice}`,
      );
    }
    return own;
  };
}
