import { InputError } from "../errors.js";
import { isList, isObject, quote } from "./row.js";

/** Text with a placeholder where each image stands. */
export interface Content {
  text: string;
  /** The images that the content itself names. */
  images: unknown[];
}

export type Speaker = "system" | "user" | "assistant";

type Turn = Record<string, unknown>;

const SPEAKERS: Record<Speaker, string[]> = {
  system: ["system", "developer"],
  user: ["user", "human"],
  assistant: ["assistant", "gpt", "model"],
};

/** What an assistant wrote outside its content. */
const ASIDES = ["tool_calls", "function_call", "reasoning_content", "reasoning", "thinking"];

/** Role and content messages, or sharegpt's from and value. */
export function isChat(value: unknown): value is Turn[] {
  return (
    isList(value) && value.every((turn) => isObject(turn) && typeof (turn.role ?? turn.from) === "string")
  );
}

/** A chat message's parts, or MathCanvas's interleaved text and images. */
export function isInterleaved(value: unknown): value is Record<string, unknown>[] {
  return isList(value) && value.every((part) => isObject(part) && typeof part.type === "string");
}

/** The one turn of a speaker. A longer chat is refused: no single prompt and response would be true to it. */
export function turnOf(chat: Turn[], speaker: Speaker, path: string, where: string): Content | undefined {
  const turns = chat.filter((turn) => speakerOf(turn) === speaker);
  if (turns.length === 0) {
    return undefined;
  }
  const role = { system: "system", user: "question", assistant: "response" }[speaker];
  const turn = turns[turns.length - 1];
  const key = "value" in turn ? "value" : "content";
  const fix = `or pick the text to read, as in --field ${role}=${path}.${chat.indexOf(turn)}.${key}.`;
  if (turns.length > 1) {
    throw new InputError(
      `${where}: "${path}" has ${turns.length} ${speaker} turns, and a record has one. Merge them, ${fix}`,
    );
  }
  if (speaker === "assistant") {
    const other = chat.find((each) => speakerOf(each) === undefined);
    const aside = ASIDES.find((name) => turn[name] && quote(turn[name]) !== "[]");
    const lost = other ? `a turn by ${quote(other.role ?? other.from)}` : aside;
    if (lost !== undefined) {
      throw new InputError(
        `${where}: "${path}" has ${lost}, which would be lost. Move it into the reply, ${fix}`,
      );
    }
  }
  const content = turn[key] ?? "";
  if (typeof content === "string") {
    return { text: content, images: [] };
  }
  if (!isInterleaved(content)) {
    throw new InputError(`${where}: the ${speaker} turn of "${path}" holds ${quote(content)}. Make it text.`);
  }
  return joinParts(content, "", path, where);
}

export function joinParts(
  parts: Record<string, unknown>[],
  separator: string,
  path: string,
  where: string,
): Content {
  const images: unknown[] = [];
  const texts = parts.map((part) => {
    if (part.type === "image" || part.type === "image_url") {
      images.push(part.image ?? part.image_url ?? part.url ?? part.path);
      return "<image>";
    }
    const text = part.text ?? part.content;
    if (part.type !== "text" || typeof text !== "string") {
      throw new InputError(
        `${where}: "${path}" has the part ${quote(part)}. Keep only text and image parts.`,
      );
    }
    return text;
  });
  return { text: texts.join(separator), images: images.filter(Boolean) };
}

function speakerOf(turn: Turn): Speaker | undefined {
  const name = String(turn.role ?? turn.from).toLowerCase();
  return (["system", "user", "assistant"] as const).find((speaker) => SPEAKERS[speaker].includes(name));
}
