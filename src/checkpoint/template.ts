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

/** A user's message: text, or pieces of text and images, each as the text that stands for it without a template. */
export type Message = string | (string | { image: string })[];

export interface PromptTemplate {
  /** Where the chat template came from; null where there is none. */
  origin: string | null;
  /** Its Jinja source. */
  text?: string;
  /** The end-of-sequence token of the template's owner. */
  endToken?: string;
  /** Whether the tokenizer should add its special tokens. A language model's chat template holds them already. */
  addSpecialTokens: boolean;
  /** Everything before the response. */
  render(user: Message, system?: string): string;
}

/** Llama 3 writes today's date into the prompt, which would change every state daily. This is its own default. */
const FIXED_DATE = new Date("2024-07-26T00:00:00Z");

const PLAIN: PromptTemplate = {
  origin: null,
  addSpecialTokens: true,
  render: (user, system) => `${system === undefined ? "" : `${system}\n\n`}${asText(user)}\n\n`,
};

interface Owner {
  /** The first that has a template gives it. */
  sources: Source[];
  /** The source of the special tokens. */
  vocabulary: Source;
  multimodal: boolean;
}

/** The checkpoint's own template, or else `borrowed`: a template file or another checkpoint. */
export async function openTemplate(
  own: Owner,
  borrowed: string | undefined,
  progress: Progress,
): Promise<PromptTemplate> {
  if (
    borrowed !== undefined &&
    (statSync(borrowed, { throwIfNoEntry: false })?.isFile() || borrowed.endsWith(".jinja"))
  ) {
    return compile(
      await readTemplateFile(borrowed),
      borrowed,
      await readSpecialTokens(own.vocabulary),
      own.multimodal,
    );
  }
  const lender = borrowed === undefined ? undefined : await openSource(borrowed, progress);
  for (const source of lender ? [lender] : own.sources) {
    const text = await findTemplate(source, own.multimodal);
    if (text !== undefined)
      return compile(text, source.name, await readSpecialTokens(lender ?? own.vocabulary), own.multimodal);
  }
  if (lender) throw new InputError(`${lender.name} has no chat template to lend.`);
  return PLAIN;
}

async function findTemplate(source: Source, multimodal: boolean): Promise<string | undefined> {
  const file = await optionalFile(source, "chat_template.jinja");
  if (file !== undefined) return readTemplateFile(file);
  const template = (await readTokenizerConfig(source)).chat_template;
  // This is the processor's, and beside it the tokenizer's often knows nothing of images.
  const json = await optionalFile(source, "chat_template.json");
  if (json !== undefined && (multimodal || !template)) return readTemplateFile(json);
  if (!Array.isArray(template)) return template ?? undefined;
  const chosen = template.find(({ name }) => name === "default");
  if (!chosen) throw new InputError(`${source.name} has no default chat template. Give one with --template.`);
  return chosen.template;
}

async function readTemplateFile(path: string): Promise<string> {
  if (!path.endsWith(".json")) return readText(path);
  return (await readJson(path, z.object({ chat_template: z.string() }))).chat_template;
}

function compile(
  text: string,
  origin: string,
  specialTokens: Partial<Record<string, string>>,
  multimodal: boolean,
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

  function renderAs(content: (message: Message) => unknown, user: Message, system?: string): string {
    const messages = [{ role: "user", content: content(user) }];
    if (system !== undefined) messages.unshift({ role: "system", content: content(system) });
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
  /** A language model's template would fail on a list of parts, print it, or leave it out. */
  function takesParts(): boolean {
    try {
      const prompt = renderAs(asParts, question);
      return prompt.includes(question) && !/["']type["']/.test(prompt);
    } catch {
      return false;
    }
  }
  const content = multimodal && takesParts() ? asParts : asText;
  const render: PromptTemplate["render"] = (user, system) => renderAs(content, user, system);
  const sample = render(question);
  if (!sample.includes(question)) throw failure("it leaves the user's message out of the prompt");
  const { bos_token: start, eos_token: endToken } = specialTokens;
  // As transformers' processors decide it.
  const addSpecialTokens = multimodal && (start === undefined || !sample.startsWith(start));
  return { origin, text, endToken, addSpecialTokens, render };
}

function asText(message: Message): string {
  return [message]
    .flat()
    .map((part) => (typeof part === "string" ? part : part.image))
    .join("");
}

function asParts(message: Message): object[] {
  return [message]
    .flat()
    .map((part) => (typeof part === "string" ? { type: "text", text: part } : { type: "image" }));
}
