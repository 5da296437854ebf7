import { setTimeout as sleep } from "node:timers/promises";
import OpenAI, { APIError } from "openai";
import type { ChatCompletionCreateParamsNonStreaming } from "openai/resources/chat/completions";
import { Agent, fetch } from "undici";
import { z } from "zod";
import { InputError, messageOf } from "../errors.js";
import { thoughtLength } from "../traces/sections.js";
import { apiKeyFor } from "./api-key.js";
import { chatMessages } from "./chat-messages.js";
import { type LanguageModel, type Reply, type Request, Unanswerable } from "./model.js";
import type { GenerateSettings } from "./options.js";

type EndpointSettings = Pick<
  GenerateSettings,
  "model" | "apiKeyEnv" | "extraBody" | "concurrency" | "timeout" | "retries"
>;

const text = z.string().nullish();
const completionSchema = z.object({
  choices: z
    .array(
      z.object({
        message: z.object({ content: text, reasoning_content: text, reasoning: text }).nullish(),
        finish_reason: text,
      }),
    )
    .min(1),
  usage: z.object({ prompt_tokens: z.int().nullish(), completion_tokens: z.int().nullish() }).nullish(),
});

/** The server failed a request as often as it may. */
export class Unavailable extends InputError {
  constructor(readonly fault: string) {
    super(`${fault}. Finished replies are kept: run the command again.`);
  }
}

/** A model behind an OpenAI-compatible server. */
export function openEndpoint(address: string, settings: EndpointSettings): LanguageModel {
  const { model, extraBody = {}, concurrency = 8, timeout = 600, retries = 5 } = settings;
  const url = new URL(address);
  if (url.username || url.password || url.search) {
    throw new InputError(
      "--endpoint must hold no password or query. Put the key in a variable, and name it with --api-key-env.",
    );
  }
  const endpoint = url.origin + url.pathname.replace(/(\/chat\/completions)?\/*$/, "");
  const { variable, key } = apiKeyFor(url, settings.apiKeyEnv);
  // Node's own fetch gives up on a reply after five minutes, whatever the timeout.
  const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });
  const isOpenAi = url.hostname === "api.openai.com";
  const client = new OpenAI({
    baseURL: endpoint,
    apiKey: key ?? "none",
    ...(!isOpenAi && { organization: null, project: null }),
    ...(variable !== "OPENAI_API_KEY" && { defaultHeaders: withoutOpenAiHeaders(key) }),
    // Retries are made here, since the client's do not cover a reply that is cut off or empty.
    maxRetries: 0,
    timeout: timeout * 1000,
    logLevel: "off",
    fetch: fetch as unknown as typeof globalThis.fetch,
    fetchOptions: { dispatcher } as object,
  });
  const closing = new AbortController();
  /** Servers quote the key in their errors. */
  const redacted = (error: unknown): string =>
    (key === undefined ? messageOf(error) : messageOf(error).replaceAll(key, "[key]")).slice(0, 300);

  async function bodyOf(request: Request): Promise<ChatCompletionCreateParamsNonStreaming> {
    const { maxTokens, temperature, topP, stop, seed, schema } = request;
    const body = {
      model,
      messages: await chatMessages(request),
      [isOpenAi ? "max_completion_tokens" : "max_tokens"]: maxTokens,
      temperature,
      ...(temperature > 0 && { top_p: topP, seed }),
      ...(stop.length > 0 && { stop }),
      ...(schema && {
        response_format: { type: "json_schema" as const, json_schema: { name: "reply", schema } },
      }),
      ...extraBody,
    };
    return Object.fromEntries(
      Object.entries(body).filter(([, value]) => value !== (null as unknown)),
    ) as typeof body;
  }

  async function complete(request: Request): Promise<Reply> {
    const body = await bodyOf(request);
    for (let attempt = 0; ; attempt++) {
      const deadline = AbortSignal.timeout(Math.ceil(timeout * 1000));
      try {
        return replyOf(
          await client.chat.completions.create(body, { signal: AbortSignal.any([deadline, closing.signal]) }),
          request.partial,
        );
      } catch (error) {
        const { status, headers } =
          error instanceof APIError ? (error as APIError) : { status: undefined, headers: undefined };
        if (status === 401 || status === 403) {
          throw new InputError(
            `${endpoint} refused the key (${redacted(error)}). Set ${variable}, or name another variable with --api-key-env.`,
          );
        }
        if (status === 402 || status === 404 || status === 405) {
          throw new InputError(
            `${endpoint} answered ${redacted(error)}. Check --model, and --endpoint, which usually ends in /v1.`,
          );
        }
        const passing = status === undefined || status >= 500 || [408, 409, 429].includes(status);
        if (!passing) throw new Unanswerable(`the endpoint answered ${redacted(error)}`);
        if (attempt === retries) {
          if (error instanceof Unanswerable) throw error;
          const cause = deadline.aborted ? `no reply within ${timeout} s` : redacted(error);
          throw new Unavailable(`${endpoint} failed ${attempt + 1} times (${cause})`);
        }
        await sleep(delayBefore(attempt, headers?.get("retry-after")), undefined, { signal: closing.signal });
      }
    }
  }

  return {
    name: model,
    identity: [model, extraBody],
    sees: true,
    endpoint,
    overrides: extraBody,
    concurrency,
    prepare: () => Promise.resolve(),
    complete,
    close() {
      closing.abort();
      return dispatcher.destroy();
    },
  };
}

/** The client sends `OPENAI_CUSTOM_HEADERS`, which may hold a gateway's key, to any host. */
function withoutOpenAiHeaders(key = "none"): Record<string, string | null> {
  const lines = process.env.OPENAI_CUSTOM_HEADERS?.split("\n").filter((line) => line.includes(":")) ?? [];
  const names = lines.map((line) => line.split(":")[0].trim().toLowerCase());
  return { ...Object.fromEntries(names.map((name) => [name, null])), authorization: `Bearer ${key}` };
}

function replyOf(completion: unknown, partial: string): Reply {
  const parsed = completionSchema.safeParse(completion);
  if (!parsed.success) throw new Error("the reply is not a chat completion");
  const { choices, usage } = parsed.data;
  const [{ message, finish_reason: reason }] = choices;
  const said = message?.content ?? "";
  // A new turn thinks afresh. Left in the middle of the answer, that would make thinking of all before it.
  const thought = partial === "" ? "" : said.slice(0, thoughtLength(said));
  const content = said.slice(thought.length);
  const truncated = reason === "length";
  if (reason && ["content_filter", "abort", "error"].includes(reason))
    throw new Unanswerable(`the endpoint ended the reply with ${reason}`);
  // A model that reasons apart can spend its whole limit before it writes a word; asking again would not help.
  // One that goes on with an answer may have nothing to add, and skipping it would take it out of the accuracy.
  const mayBeEmpty = truncated || (partial !== "" && reason === "stop");
  if (content.trim() === "" && !mayBeEmpty) throw new Unanswerable("the endpoint's reply was empty");
  return {
    // A new turn begins a new line.
    text: partial + (/\S$/.test(partial) && /^\S/.test(content) ? "\n" : "") + content,
    truncated,
    promptTokens: usage?.prompt_tokens ?? null,
    completionTokens: usage?.completion_tokens ?? null,
    reasoning: message?.reasoning_content ?? message?.reasoning ?? (thought || undefined),
  };
}

/** Milliseconds: what the server asks for, or else a jittered wait that doubles from a second. */
function delayBefore(attempt: number, retryAfter: string | null | undefined): number {
  const asked = Number.parseFloat(retryAfter ?? "");
  return 1000 * Math.min(120, asked >= 0 ? asked : 2 ** attempt * (0.75 + Math.random() / 2));
}
