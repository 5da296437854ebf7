import { z } from "zod";
import { parseOrIgnore } from "../formats/schema.js";
import { describeLimit, LIMIT_NAMES, type LimitName, type Limits } from "./limits.js";

/** What one block did. */
export interface Outcome {
  ok: boolean;
  stdout: string;
  /** Warnings and the traceback. */
  stderr: string;
  value: string | null;
  error: string | null;
  /** The limit that stopped the block, if one did. */
  limit: LimitName | null;
  /** Each figure as a PNG. */
  images: Buffer[];
}

/** An outcome, and whether the trace's process lived through it. */
export interface Report {
  outcome: Outcome;
  isAlive: boolean;
}

const PNG_SIGNATURE = Buffer.from("89504e470d0a1a0a", "hex");

/** Returns the reader of a worker's lines. The code can alter its own process's `reply`, so all is checked. */
export function reportReader(limits: Limits): (line: string | undefined) => Report {
  // Python counts code points, each of which may be two of JavaScript's units.
  const text = z.string().max(2 * limits.output_bytes);
  const png = z
    .string()
    .transform((encoded) => Buffer.from(encoded, "base64"))
    .refine((bytes) => bytes.subarray(0, PNG_SIGNATURE.length).equals(PNG_SIGNATURE));
  const reportSchema = z.object({
    stdout: text,
    stderr: text,
    reply: z.string().nullable(),
    limit: z.enum(LIMIT_NAMES).nullable(),
    exitCode: z.int().nullable(),
  });
  const replySchema = z.object({
    value: text.nullable(),
    error: text.nullable(),
    outOfMemory: z.boolean(),
    images: z.array(png).max(limits.figures),
  });

  return (line) => {
    const report = parseOrIgnore(reportSchema, line);
    const reply = parseOrIgnore(replySchema, report?.reply);
    const limit = report?.limit ?? (reply?.outOfMemory ? "memory" : null);
    const ownError = reply ? reply.error : describeDeath(report?.exitCode ?? null);
    const error = limit ? describeLimit(limit, limits) : ownError;
    const outcome = {
      ok: error === null,
      stdout: report?.stdout ?? "",
      stderr: report?.stderr ?? "",
      value: error === null ? (reply?.value ?? null) : null,
      error,
      limit,
      images: reply?.images ?? [],
    };
    // A hog's names would hold on to the memory that later blocks need.
    return { outcome, isAlive: reply !== undefined && limit !== "memory" };
  };
}

function describeDeath(exitCode: number | null): string {
  if (exitCode === null) return "ProcessError: Python gave no readable result";
  return `ProcessError: Python ended ${exitCode < 0 ? `on signal ${-exitCode}` : `with status ${exitCode}`}`;
}
