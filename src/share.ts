import { z } from "zod";

/** One of `count` equal parts of some work, written "3/8" and counted from 1. */
export interface Share {
  index: number;
  count: number;
}

export const shareSchema = z.string().refine((text) => {
  const { index, count } = parseShare(text);
  return /^\d{1,9}\/\d{1,9}$/.test(text) && index >= 1 && index <= count;
}, "It must be such as 3/8, counted from 1/8 to 8/8");

export function parseShare(text = "1/1"): Share {
  const [index, count] = text.split("/").map(Number);
  return { index, count };
}

/** Items are dealt in turn, so that a sorted file's long ones do not all fall to one share. `item` counts from 0. */
export function isDealtTo({ index, count }: Share, item: number): boolean {
  return item % count === index - 1;
}
