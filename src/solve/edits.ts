import { digestOf } from "../formats/digest.js";
import type { Saved } from "./journal.js";

/** What a rerun takes over from a saved record as it stands, edited or not. */
export function carriedOver({ response, truncated, generation }: Saved): Saved {
  return response !== undefined && generation.calls.length > 0
    ? { response, truncated, generation }
    : { generation };
}

/** Of the other fields, which a rerun writes afresh. Each line carries it, so that an edit shows wherever the file goes. */
export function digestOfRebuilt(record: Saved): string {
  const carried = carriedOver(record);
  const names = Object.keys(record).filter((name) => !Object.hasOwn(carried, name));
  return digestOf(Object.fromEntries(names.sort().map((name) => [name, record[name]]))).slice(0, 16);
}
