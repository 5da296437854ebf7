import type { Generation } from "./generation.js";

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
  generation?: Generation;
  /** Every other field of the record, as JSON values. */
  labels: Record<string, unknown>;
}

/** A record that was left out, and why. */
export interface Skipped {
  trace: string;
  reason: string;
}
