import { InputError } from "../errors.js";
import { analyzeLayer, type LayerJob, type LayerResult } from "./layer.js";

/** An error loses its class between threads, so a fault in the input goes as its message. */
export type LayerOutcome = LayerResult | { refusal: string };

export default async function work(job: LayerJob): Promise<LayerOutcome> {
  try {
    return await analyzeLayer(job);
  } catch (error) {
    if (error instanceof InputError) return { refusal: error.message };
    throw error;
  }
}
