import { z } from "zod";
import { InputError } from "../errors.js";
import { readYaml, validate } from "../formats/schema.js";
import { endpointFields, endpointUrl } from "../solve/endpoint-options.js";

const judgeSchema = z.strictObject({
  /** The name that the server knows it by. */
  model: z.string().min(1),
  endpoint: endpointUrl,
  /** In tables; by default the model's. */
  name: z.string().min(1).optional(),
  /** Whether it is shown the problems' images and the code's figures. */
  images: z.boolean().default(true),
  /** Whether the server is asked to hold its replies to their JSON schema, which not all can. */
  jsonSchema: z.boolean().default(false),
  maxTokens: z.int().positive().default(8192),
  ...endpointFields,
});

/** `MODEL@URL`, a YAML file of a judge's options, or those options. */
export const judgeChoiceSchema = z.union([z.string().min(1), z.record(z.string(), z.unknown())]);

export type JudgeOptions = z.input<typeof judgeSchema>;
export type JudgeSettings = z.output<typeof judgeSchema> & { name: string };

export const isJudgeFile = (choice: unknown): choice is `${string}.${"yml" | "yaml"}` =>
  typeof choice === "string" && /\.ya?ml$/i.test(choice);

export async function readJudges(choices: readonly (string | object)[]): Promise<JudgeSettings[]> {
  const judges: JudgeSettings[] = [];
  for (const choice of choices) {
    const judge = isJudgeFile(choice)
      ? await readYaml(choice, judgeSchema)
      : validate(judgeSchema, typeof choice === "string" ? addressOf(choice) : choice, "judge");
    const name = judge.name ?? judge.model;
    if (judges.some((other) => other.name === name))
      throw new InputError(
        `Two judges are named ${name}. Give one of them a name, in a YAML file of its options.`,
      );
    const twin = judges.find((other) => identityOf(other) === identityOf(judge));
    if (twin) {
      throw new InputError(
        `The judges ${twin.name} and ${name} are the same, and would share their replies and always agree. ` +
          "To compare two samples of one model, give each a temperature and its own seed in extraBody.",
      );
    }
    judges.push({ ...judge, name });
  }
  return judges;
}

function identityOf({ model, endpoint, images, extraBody }: z.output<typeof judgeSchema>): string {
  return JSON.stringify([model, endpoint, images, extraBody]);
}

function addressOf(choice: string): JudgeOptions {
  const match = /^(.+?)@(https?:\/\/.+)$/.exec(choice);
  // The text is not repeated: it may hold a key.
  if (!match)
    throw new InputError(
      "--judge must be MODEL@URL, such as my-model@http://localhost:8000/v1, or a .yaml file.",
    );
  return { model: match[1], endpoint: match[2] };
}
