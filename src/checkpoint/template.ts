import { statSync } from "node:fs";
import { Template } from "@huggingface/jinja";
import { utcFormat } from "d3-time-format";
import { z } from "zod";
import { InputError, messageOf } from "../errors.js";
import { readJson } from "../formats/schema.js";
import type { Progress } from "../progress.js";
import { readText } from "../text.js";
import { openSource, optionalFile, type Source } from "./source.js";
import { readSpecialTokens, readTokenizerConfig } from "./tokenizer-config.js";

export interface PromptTemplate {
  /** Where the chat template came from; null where there is none. */
  origin: string | null;
  /** The end-of-sequence token of the template's owner. */
  endToken?: string;
  /** Everything before the response. A chat template's output already holds its special tokens. */
  render(user: string, system?: string): string;
}

/** Llama 3 writes today's date into the prompt, which would change every state daily. This is its own default. */
const FIXED_DATE = new Date("2024-07-26T00:00:00Z");

const PLAIN: PromptTemplate = {
  origin: null,
  render: (user, system) => (system === undefined ? `${user}\n\n` : `${system}\n\n${user}\n\n`),
};

/** The checkpoint's own template, or else `borrowed`: a template file or another checkpoint. */
export async function openTemplate(
  own: Source,
  borrowed: string | undefined,
  progress: Progress,
): Promise<PromptTemplate> {
  if (
    borrowed !== undefined &&
    (statSync(borrowed, { throwIfNoEntry: false })?.isFile() || borrowed.endsWith(".jinja"))
  ) {
    return compile(await readTemplateFile(borrowed), borrowed, await readSpecialTokens(own));
  }
  const source = borrowed === undefined ? own : await openSource(borrowed, progress);
  const text = await findTemplate(source);
  if (text !== undefined) return compile(text, source.name, await readSpecialTokens(source));
  if (borrowed !== undefined) throw new InputError(`${source.name} has no chat template to lend.`);
  return PLAIN;
}

async function findTemplate(source: Source): Promise<string | undefined> {
  const file = await optionalFile(source, "chat_template.jinja");
  if (file !== undefined) return readTemplateFile(file);
  const template = (await readTokenizerConfig(source)).chat_template;
  if (typeof template === "string") return template;
  if (template) {
    const chosen = template.find(({ name }) => name === "default");
    if (!chosen)
      throw new InputError(`${source.name} has no default chat template. Give one with --template.`);
    return chosen.template;
  }
  const legacy = await optionalFile(source, "chat_template.json");
  return legacy === undefined ? undefined : readTemplateFile(legacy);
}

async function readTemplateFile(path: string): Promise<string> {
  if (!path.endsWith(".json")) return readText(path);
  return (await readJson(path, z.object({ chat_template: z.string() }))).chat_template;
}

function compile(
  text: string,
  origin: string,
  specialTokens: Partial<Record<string, string>>,
): PromptTemplate {
  const failure = (error: unknown): InputError =>
    new InputError(
      `The chat template of ${origin} failed: ${messageOf(error)}. Give another with --template.`,
    );
  let template: Template;
  try {
    // Python's Jinja reads every line ending as \n. The library's strftime_now cannot be redefined, only renamed.
    template = new Template(text.replace(/\r\n?/g, "\n").replaceAll("strftime_now", "strftime_fixed"));
  } catch (error) {
    throw failure(error);
  }

  function render(user: string, system?: string): string {
    const messages = [{ role: "user", content: user }];
    if (system !== undefined) messages.unshift({ role: "system", content: system });
    try {
      return template.render({
        ...specialTokens,
        messages,
        tools: null,
        documents: null,
        add_generation_prompt: true,
        strftime_fixed: (format: string) => utcFormat(format)(FIXED_DATE),
      });
    } catch (error) {
      throw failure(error);
    }
  }

  const question = "Which question is this?";
  if (!render(question).includes(question)) throw failure("it leaves the user's message out of the prompt");
  return { origin, endToken: specialTokens.eos_token, render };
}
