import { z } from "zod";

/** How to reach a server. */
export const endpointFields = {
  /** The environment variable that holds the key. */
  apiKeyEnv: z.string().min(1).optional(),
  /** Fields to add to each request; null removes one. */
  extraBody: z.record(z.string(), z.unknown()).optional(),
  concurrency: z.int().positive().optional(),
  /** Seconds to wait for one reply. */
  timeout: z.number().positive().max(86_400).optional(),
  retries: z.int().nonnegative().optional(),
};

/** The base URL of an OpenAI-compatible server. */
export const endpointUrl = z.url({
  protocol: /^https?$/,
  error: "expected a URL such as http://localhost:8000/v1",
});
