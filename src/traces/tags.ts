import type { Span } from "./span.js";

/** A tag that opens or closes an element, or a special token such as `<|im_end|>`. Not `<b>`, nor `a<b>c`. */
export const ELEMENT_TAG =
  String.raw`(?:<(\/?)((?!strong|span|su[bp]>)[a-z][\w-]{2,30}|p|li|[ou]l|br|h\d)` +
  String.raw`(?: \d+| [\w-]+ ?= ?(?:"[^"<>\n]{0,80}"|'[^'<>\n]{0,80}'|\w+)){0,4} ?\/?>|<\|\w{1,30}\|>)`;

export interface Tag extends Span {
  /** In lower case. */
  name: string;
  isClosing: boolean;
}

export function findTags(text: string): Tag[] {
  return [...text.matchAll(new RegExp(ELEMENT_TAG, "gi"))].map((match) => ({
    start: match.index,
    end: match.index + match[0].length,
    name: match.at(2)?.toLowerCase() ?? "",
    isClosing: match.at(1) !== "",
  }));
}

/** Whether a tag, key or fence of this name holds what a program printed. */
export function namesOutput(name: string): boolean {
  return /^(?:(?:step_|code_|tool_|execution_)?outputs?|stdout|stderr|interpreter|tool_response|observation)$/i.test(
    name,
  );
}

/** Whether a tag or key of this name holds code, although it is no marker. */
export function namesCode(name: string): boolean {
  return /^(?:code|python|python_code|program|step[_ -]?code)$/i.test(name);
}
