import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { z } from "zod";
import { codeOf, InputError, messageOf } from "../errors.js";
import { usableReference } from "../evaluate/score.js";
import { digestOf } from "../formats/digest.js";
import { validate } from "../formats/schema.js";
import { memoryCache } from "../judge/cache.js";
import { judgeFormat } from "../judge/format.js";
import { isOutage, Judge, NoVerdict } from "../judge/judge.js";
import { judgeChoiceSchema, readJudges } from "../judge/options.js";
import { type Progress, silent } from "../progress.js";
import type { Trace } from "../traces/trace.js";
import { type Reward, rewardOf } from "./reward.js";

/** Where a trainer's shim finds the server. Not an argument or a config's key, which other users and logs can see. */
export const URL_VARIABLE = "STEPSCOPE_REWARD_URL";
/** Gives the servers on several nodes one address. */
export const SECRET_VARIABLE = "STEPSCOPE_REWARD_SECRET";

const LOOPBACK = "127.0.0.1";
/** A batch of 384 responses of 8,192 tokens is about 12 MB. */
const MOST_BYTES = 256 * 2 ** 20;

const rewardOptionsSchema = z.strictObject({
  /** Who scores the format: `MODEL@URL`, a YAML file of a judge's options, or those options. */
  judge: judgeChoiceSchema,
  /** By default any free one. */
  port: z.int().min(1).max(65535).optional(),
});

export type RewardOptions = z.input<typeof rewardOptionsSchema>;

export interface RewardServer {
  /** It holds a secret, with which anyone on this machine can spend the judge's key. */
  url: string;
  /** How many responses have been scored, how many had δ = 1, and the sum of their rewards. */
  totals: { responses: number; passed: number; reward: number };
  close: () => Promise<void>;
}

const text = z.union([z.string(), z.number().transform(String)]);
const itemSchema = z.strictObject({
  question: z.string(),
  response: z.string(),
  answer: text,
  options: z.array(text).nullish(),
  /** Whether the chat template opened `<think>`, so that a response without `</think>` is only a draft. */
  thinking: z.boolean().nullish(),
});
const batchSchema = z.strictObject({ items: z.array(itemSchema) });

export type RewardItem = z.input<typeof itemSchema>;

type Answer = [status: number, body: { rewards: Reward[] } | { error: string }];

/** Serves Self-Dual's reward to this machine: POST `{ items: RewardItem[] }` for `{ rewards: Reward[] }`. */
export async function serveReward(
  options: RewardOptions,
  progress: Progress = silent,
): Promise<RewardServer> {
  const { judge: choice, port } = validate(rewardOptionsSchema, options, "reward");
  // Other users of a shared machine can reach its loopback, and so can a web page; neither knows this.
  const path = `/${secret()}`;
  const judge = new Judge((await readJudges([choice]))[0], memoryCache());
  const totals = { responses: 0, passed: 0, reward: 0 };

  async function score(records: Trace[]): Promise<Answer> {
    const settled = await Promise.allSettled(records.map((record) => rewardOf(judge, record)));
    const rewards: Reward[] = [];
    for (const [index, result] of settled.entries()) {
      if (result.status === "fulfilled") rewards.push(result.value);
      else {
        judge.forgetFailures();
        const error = `items.${index} has no reward: ${messageOf(result.reason)}`;
        progress.note(error);
        return [statusOf(result.reason), { error }];
      }
    }
    for (const { delta, reward } of rewards) {
      totals.responses += 1;
      totals.passed += delta;
      totals.reward += reward;
    }
    return [200, { rewards }];
  }

  async function answer(request: IncomingMessage): Promise<Answer> {
    // By digest, so that the time taken tells nothing of the secret.
    if (digestOf(request.url) !== digestOf(path) || request.headers.origin !== undefined)
      return [404, { error: "Not found." }];
    if (request.method !== "POST") return [405, { error: "Use POST." }];
    if (!(Number(request.headers["content-length"]) <= MOST_BYTES))
      return [413, { error: `Send a Content-Length of at most ${MOST_BYTES / 2 ** 20} MiB.` }];
    return readBatch(request).then(score, (error: unknown) => [400, { error: messageOf(error) }]);
  }

  const server = createServer((request, response) => {
    void answer(request).then(([status, body]) => {
      response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body));
    });
  });
  async function close(): Promise<void> {
    server.close().closeAllConnections();
    await judge.close();
  }
  try {
    // The first response with δ = 1 may be hours away, which is too late to learn of a wrong key.
    await judgeFormat(judge, "What is 1 + 1?", "It is 2.");
    await once(server.listen(port, LOOPBACK), "listening");
  } catch (error) {
    await close();
    if (error instanceof NoVerdict)
      throw new InputError(`The judge ${judge.settings.name} failed a trial question: ${error.message}.`);
    if (codeOf(error) !== "EADDRINUSE" && codeOf(error) !== "EACCES") throw error;
    throw new InputError(
      `Port ${port ?? 0} is taken or not allowed. Choose another --port, or leave it out.`,
    );
  }
  const origin = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
  progress.note(`Serving the reward at ${origin}, with ${judge.settings.name} as the judge.`);
  return { url: origin + path, totals, close };
}

/** A trainer waits after a 503, and stops at any other. */
function statusOf(failure: unknown): number {
  if (isOutage(failure)) return 503;
  if (failure instanceof NoVerdict) return 422;
  return failure instanceof InputError ? 502 : 500;
}

function secret(): string {
  const given = process.env[SECRET_VARIABLE];
  if (!given) return randomBytes(16).toString("hex");
  if (!/^[\w-]{32,}$/.test(given))
    throw new InputError(
      `${SECRET_VARIABLE} must be 32 or more letters and digits. Make one with: openssl rand -hex 16`,
    );
  return given;
}

async function readBatch(request: IncomingMessage): Promise<Trace[]> {
  const { items } = validate(batchSchema, await json(request), "The request");
  return items.map(({ options, thinking, ...texts }, index) => {
    const record = {
      trace: "",
      group: "",
      ...texts,
      options: options ?? [],
      images: [],
      // Never marked as cut off: verl cannot tell, and a text must earn the same under every trainer.
      labels: {},
      generation: { user: "", prompt: thinking ? "<think>" : "" },
    };
    const { unscored } = usableReference(record);
    if (unscored) throw new InputError(`items.${index} cannot be scored: ${unscored}.`);
    return record;
  });
}
