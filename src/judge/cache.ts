import { z } from "zod";
import { Appender, linesOf } from "../formats/appending.js";
import { parseOrIgnore } from "../formats/schema.js";

/** Its name in a command's output folder. */
export const CACHE_FILE = "judge-replies.jsonl";

const entrySchema = z.object({ key: z.string(), reply: z.string() });

/** Judges' replies that passed their check, by a digest of what was asked of whom. */
export interface ReplyCache {
  get(key: string): string | undefined;
  /** `labels` are for whoever reads the file. */
  add(key: string, reply: string, labels: object): Promise<void>;
}

/** One that lasts as long as the process. */
export function memoryCache(): ReplyCache {
  const replies = new Map<string, string>();
  return {
    get: (key) => replies.get(key),
    add: (key, reply) => Promise.resolve(void replies.set(key, reply)),
  };
}

export async function openCache(path: string): Promise<ReplyCache> {
  const replies = new Map<string, string>();
  for await (const line of linesOf(path)) {
    const entry = parseOrIgnore(entrySchema, line);
    if (entry) replies.set(entry.key, entry.reply);
  }
  const appender = new Appender(path);
  return {
    get: (key) => replies.get(key),
    add(key, reply, labels) {
      replies.set(key, reply);
      return appender.append([{ key, ...labels, reply }]);
    },
  };
}
