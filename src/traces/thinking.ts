import { thoughtLength } from "./sections.js";

/** How a reasoning model's chat template ends: with thinking opened, or opened and closed at once. */
const THINKING = /<think>\s*(<\/think>\s*)?$/;

/**
 * A template's prompt is made for the model's own next answer. This fits its end to a response that was written
 * elsewhere, to give the text that the template makes of a finished conversation.
 */
export function fitThinking(prompt: string, response: string): { prompt: string; remarks: string[] } {
  const found = THINKING.exec(prompt);
  if (found && /^\s*<think>/.test(response)) {
    return {
      prompt: prompt.slice(0, found.index),
      remarks: ["the response opens with <think>, so the template's own was left out"],
    };
  }
  if (found && !found.at(1) && !response.includes("</think>")) {
    return {
      prompt: `${prompt.slice(0, found.index)}<think>\n\n</think>\n\n`,
      remarks: ["the response never closes the template's <think>, so that was closed before it"],
    };
  }
  return { prompt, remarks: [] };
}

/** Whether whoever answered this prompt began within their thinking. */
export function opensThinking(prompt: string): boolean {
  return /<think>\s*$/.test(prompt);
}

/** Whether a response ends within its thinking. A template may have opened that, which then shows no tag. */
export function endsInThinking(response: string, prompt = ""): boolean {
  const thought = thoughtLength(response);
  return /<think(?:ing)?>/.test(response.slice(thought)) || (thought === 0 && opensThinking(prompt));
}
