import { randomInt } from "node:crypto";
import pLimit, { type LimitFunction } from "p-limit";
import { z } from "zod";
import { InputError, messageOf } from "../errors.js";
import { digestOf, digestOfFile } from "../formats/digest.js";
import { openEndpoint, Unavailable } from "../solve/endpoint.js";
import { type LanguageModel, Unanswerable } from "../solve/model.js";
import { withoutPlaceholders } from "../traces/prompt.js";
import type { ReplyCache } from "./cache.js";
import type { JudgeSettings } from "./options.js";
import { readReply } from "./replies.js";

/** The judge gave no usable reply. Its score is then missing, and never 0. */
export class NoVerdict extends Error {
  override name = "NoVerdict";
}

/** Whether the judge's server failed, so that waiting may help, and not the judge on one question. */
export function isOutage(error: unknown): boolean {
  return error instanceof Error && error.cause instanceof Unavailable;
}

export interface Question<Schema extends z.ZodType> {
  /** What is being judged, for whoever reads the cache. */
  purpose: string;
  text: string;
  /** Paths. */
  images: readonly string[];
  schema: Schema;
}

/** After this many questions in a row that the server failed, it is down, and the run stops. */
const MOST_OUTAGES = 8;

/** Of each try at one question. A greedy judge that has failed twice would fail in every later run too. */
const TEMPERATURES = [0, 0, 0.7, 0.7];

/** A model that answers questions in JSON. Each distinct question is paid for once. */
export class Judge {
  readonly #model: LanguageModel;
  readonly #asked = new Map<string, Promise<string>>();
  readonly #inTurn: LimitFunction;
  #outages = 0;
  /** What this run has spent. The tokens are NaN once the server has failed to count some. */
  readonly usage = { calls: 0, tokens: 0 };

  constructor(
    readonly settings: JudgeSettings,
    private readonly cache: ReplyCache,
  ) {
    this.#model = openEndpoint(settings.endpoint, settings);
    this.#inTurn = pLimit(this.concurrency);
  }

  get concurrency(): number {
    return this.#model.concurrency;
  }

  /** Throws `NoVerdict`. */
  async ask<Schema extends z.ZodType>(question: Question<Schema>): Promise<z.output<Schema>> {
    const images = this.settings.images ? [...question.images] : [];
    const contents = await Promise.all(images.map((image) => digestOfFile(image).catch(() => "missing")));
    const text = withoutPlaceholders(question.text);
    const key = digestOf([this.#model.identity, this.#model.endpoint, text, contents]).slice(0, 32);
    const reply =
      this.cache.get(key) ?? this.#asked.get(key) ?? this.#fetch(key, { ...question, text, images });
    if (typeof reply !== "string") this.#asked.set(key, reply);
    return readReply(await reply, question.schema);
  }

  /** Lets a question that got no verdict be asked again. */
  forgetFailures(): void {
    this.#asked.clear();
  }

  close(): Promise<void> {
    return this.#model.close();
  }

  /** After a try without a verdict, the next names the fault, as the same words would get the same reply. */
  async #fetch(key: string, question: Question<z.ZodType>): Promise<string> {
    const { purpose, text } = question;
    let fault: string | undefined;
    for (const temperature of TEMPERATURES) {
      const user =
        fault === undefined
          ? text
          : `${text}\n\nAn earlier reply was refused, as ${fault}. Reply with the JSON alone.`;
      try {
        const reply = await this.#inTurn(() => this.#complete(user, question, temperature));
        await this.cache.add(key, reply, { judge: this.settings.name, purpose });
        return reply;
      } catch (error) {
        if (!(error instanceof NoVerdict) || isOutage(error)) throw error;
        fault ??= error.message;
      }
    }
    throw new NoVerdict(fault);
  }

  /** A reply that fits the schema. */
  async #complete(
    user: string,
    { images, schema }: Question<z.ZodType>,
    temperature: number,
  ): Promise<string> {
    const { name, maxTokens, jsonSchema } = this.settings;
    // A new seed each time, so that a later run does not repeat this one's failures.
    const sampling = { temperature, topP: 1, seed: temperature > 0 ? randomInt(2 ** 31) : 0 };
    const request = { ...sampling, partial: "", stop: [], user, images: [...images], maxTokens };
    const reply = await this.#model
      .complete({ ...request, ...(jsonSchema && { schema: z.toJSONSchema(schema) }) })
      .catch((error: unknown) => {
        if (error instanceof Unanswerable) throw new NoVerdict(error.message);
        if (error instanceof Unavailable && ++this.#outages < MOST_OUTAGES)
          throw new NoVerdict(error.fault, { cause: error });
        if (!(error instanceof InputError)) throw error;
        throw new InputError(
          `The judge ${name}: ${error.message} For a judge, options are keys of its YAML file.`,
          { cause: error },
        );
      });
    this.#outages = 0;
    this.usage.calls += 1;
    this.usage.tokens += (reply.promptTokens ?? NaN) + (reply.completionTokens ?? NaN);
    if (reply.truncated) throw new NoVerdict("the reply was cut off by the judge's maxTokens");
    try {
      readReply(reply.text, schema);
    } catch (error) {
      throw new NoVerdict(messageOf(error).replace(/\.$/, "").slice(0, 200));
    }
    return reply.text;
  }
}
