/** One turn that a model is asked to write, or to go on with. */
export interface Request {
  system?: string;
  /** May hold `<image>` placeholders. */
  user: string;
  /** Paths. */
  images: string[];
  /** The beginning of the answer, which the reply includes. */
  partial: string;
  /** The answer ends before the first of these. */
  stop: string[];
  maxTokens: number;
  temperature: number;
  topP: number;
  seed: number;
  /** A JSON schema for a server to hold the reply to. */
  schema?: Record<string, unknown>;
}

export interface Reply {
  text: string;
  /** Whether the token limit, or the model's context, ended it. */
  truncated: boolean;
  promptTokens: number | null;
  completionTokens: number | null;
  /** What an endpoint returned apart from the answer. */
  reasoning?: string;
  /** From a local model: the prompt as it was read, and the ids of prompt and answer. */
  prompt?: string;
  ids?: number[];
}

/** A request that cannot be answered, though others may be. */
export class Unanswerable extends Error {
  override name = "Unanswerable";
}

/** A local checkpoint or an endpoint. */
export interface LanguageModel {
  name: string;
  /** All about the model that decides its replies. */
  identity: unknown;
  endpoint?: string;
  /** Whether it takes images. */
  sees: boolean;
  /** Fields that replace those of each request; null leaves one to the server. */
  overrides?: Record<string, unknown>;
  /** How many requests to have under way at once. */
  concurrency: number;
  /** Readies the model for requests like these. Not called where there is nothing to ask. */
  prepare(requests: readonly Request[]): Promise<void>;
  complete(request: Request): Promise<Reply>;
  close(): Promise<void>;
}
