import { type Cue, nextCue } from "./cues.js";
import { type Excerpt, lineBefore, locate, slice } from "./excerpt.js";
import type { Fence } from "./fences.js";
import { NOTES } from "./notes.js";
import { codeLength, isProgram } from "./open-code.js";
import type { Outline } from "./outline.js";
import { statementsOf } from "./statements.js";

/** Adds a Python or untagged fence to the outline if it is code, and returns where prose resumes. */
export function readFencedCode(source: Excerpt, fence: Fence, outline: Outline): number {
  let code = slice(source, fence.body);
  let end = fence.end;
  if (fence.isQuoted) {
    code.text = code.text.replace(/^[ \t>]*>/gm, (quotes) => " ".repeat(quotes.length));
  }
  if (!fence.isClosed) {
    const length = codeLength(code.text.split(/<\/(?:step|think|code)/i, 1)[0]);
    code = slice(code, { start: 0, end: length });
    end = fence.body.start + length;
  }
  const statements = [...statementsOf(code.text)];
  if (fence.language === "python" || outline.awaitsCode || isProgram(statements)) {
    outline.addCode(code, statements, locate(source, fence.opener));
  }
  return end;
}

/** Where prose resumes, and how far the text was read to find that out. */
export interface Reading {
  end: number;
  reach: number;
}

/** Adds the code without a fence that follows a marker or a tag. */
export function readBareCode(source: Excerpt, cues: Cue[], from: number, outline: Outline): Reading {
  const stop = nextCue(cues, from, (cue) => endsBareCode(source.text, cue));
  const limit = stop?.at ?? source.text.length;
  const region = slice(source, { start: from, end: limit });
  if (stop?.kind === "tag" && stop.tag.isClosing && /code|python/.test(stop.tag.name)) {
    addEnclosedCode(region, outline);
    return { end: limit, reach: limit };
  }
  // The rest of the marker's line may be a title.
  for (const start of [0, region.text.indexOf("\n") + 1]) {
    const code = slice(region, { start, end: start + codeLength(region.text.slice(start)) });
    const statements = [...statementsOf(code.text)];
    if (statements.some(({ kind }) => kind === "active")) {
      outline.addText(region, { start: 0, end: start });
      outline.addCode(code, statements);
      return { end: from + start + code.text.length, reach: limit };
    }
  }
  return { end: from, reach: limit };
}

/** Code whose ends are known, in tags or a JSON string. A remark such as "None" or "No code needed" is not. */
export function addEnclosedCode(code: Excerpt, outline: Outline): void {
  const statements = [...statementsOf(code.text)];
  const isAnnounced = outline.awaitsCode && statements.some(({ kind }) => kind === "active");
  if (isAnnounced || isProgram(statements)) {
    outline.addCode(code, statements);
  } else if (outline.awaitsCode && statements.some(({ kind }) => kind === "broken")) {
    outline.notes.add(NOTES.brokenCode);
  }
}

function endsBareCode(text: string, cue: Cue): boolean {
  if (cue.kind === "tag") {
    const before = lineBefore(text, cue.at);
    return before.trim() === "" || (/^(?:step|code|python|think)/.test(cue.tag.name) && !isInString(before));
  }
  if (cue.kind === "marker") {
    const { site, form } = cue.candidate;
    const isComment =
      /^#(?!#)/.test(text.slice(cue.at, cue.at + 2)) || lineBefore(text, cue.at).includes("#");
    return !isComment && (form === "custom" || (form === "line" && site === "step_code"));
  }
  return cue.kind === "fence";
}

function isInString(lineStart: string): boolean {
  return /["']/.test(lineStart.replace(/"[^"]*"|'[^']*'/g, "").replace(/^.*code>|#.*/g, ""));
}
