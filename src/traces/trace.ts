import { z } from "zod";

/** What `generate` records of how a response came about. A local model adds the prompt's text and all ids. */
export const generationSchema = z.object({
  system: z.string().optional(),
  user: z.string(),
  /** How many of the record's images the model was shown. `user` then keeps their placeholders. */
  images: z.int().nonnegative().optional(),
  prompt: z.string().optional(),
  ids: z
    .array(
      z
        .int()
        .nonnegative()
        .max(2 ** 31),
    )
    .min(1)
    .optional(),
});

/** One record: a problem, with a response where it has one. */
export interface Trace {
  /** Unique in its file: the record's id, with `#n` added for repeated samples. */
  trace: string;
  /** The same for records with the same question and images, in any file. */
  group: string;
  /** The system message, where the record is a chat that has one. */
  system?: string;
  /** Verbatim, image placeholders included. */
  question: string;
  /** The texts of the choices, in order, without their letters. */
  options: string[];
  /** Absolute paths. */
  images: string[];
  response?: string;
  answer?: string;
  generation?: z.output<typeof generationSchema>;
  /** Every other field of the record, as JSON values. */
  labels: Record<string, unknown>;
}

/** A record that was left out, and why. */
export interface Skipped {
  trace: string;
  reason: string;
}
