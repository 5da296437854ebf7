import { addEnclosedCode, readBareCode, readFencedCode, type Reading } from "./blocks.js";
import { type Cue, findCues, nextCue } from "./cues.js";
import { type Excerpt, joinLines, lineBefore, matchAt, slice, unescaped } from "./excerpt.js";
import { type Fence, readFence } from "./fences.js";
import { findJsonStarts, readJson } from "./json-strings.js";
import type { Candidate, Patterns } from "./markers.js";
import { NOTES } from "./notes.js";
import { isProgram } from "./open-code.js";
import { Outline } from "./outline.js";
import type { Span } from "./span.js";
import { statementsOf } from "./statements.js";
import { namesCode, namesOutput, type Tag } from "./tags.js";

const NEXT_LINE = /[^\r\n]*\r?\n?([^\r\n]*)/y;

/** Code that nothing closes is read far ahead to find its end. That may cost this many readings of the whole text. */
const MOST_READINGS = 20;

/** Reads a response, or a string within it, from left to right into an outline. */
export function scan(source: Excerpt, patterns: Patterns, outline: Outline): void {
  new Scanner(source, patterns, outline).run();
}

class Scanner {
  private readonly cues: Cue[];
  /** Where the current stretch of prose began. */
  private prose = 0;
  /** The end of the last block: cues before it lie inside one. */
  private claimed = 0;
  /** How much has been read ahead and then left to be read again. */
  private readAhead = 0;

  constructor(
    private readonly source: Excerpt,
    private readonly patterns: Patterns,
    private readonly outline: Outline,
  ) {
    this.cues = findCues(source.text, patterns);
  }

  run(): void {
    for (const cue of this.cues) {
      if (cue.at >= this.claimed) {
        this.follow(cue);
      }
    }
    this.endProse(this.source.text.length);
  }

  private follow(cue: Cue): void {
    switch (cue.kind) {
      case "marker":
        this.marker(cue.candidate);
        break;
      case "fence":
        this.fence(cue.run);
        break;
      case "tag":
        this.tag(cue.tag);
        break;
      case "json":
        this.json(cue.at);
        break;
      case "inline":
        this.endProse(cue.at);
        this.claim(cue.end);
        break;
    }
  }

  private endProse(at: number, resumption = at): void {
    this.outline.addText(this.source, { start: this.prose, end: at });
    this.prose = Math.max(this.prose, resumption);
  }

  private claim(end: number): void {
    this.claimed = end;
    this.prose = Math.max(this.prose, end);
  }

  /** A model that is stuck opens code again and again, which would take quadratic time. */
  private claimCode({ end, reach }: Reading): void {
    this.readAhead += reach - end;
    const isStuck = reach > end && this.readAhead > MOST_READINGS * this.source.text.length;
    if (isStuck) this.outline.notes.add(NOTES.endlessCode);
    this.claim(isStuck ? reach : end);
  }

  private marker(candidate: Candidate): void {
    // A key counts only where JSON is being read.
    if (candidate.form === "key") {
      return;
    }
    const { opening, closing } = candidate;
    if (candidate.form === "line" && this.isComment(opening)) {
      this.outline.notes.add(NOTES.unmarkedCode);
      return;
    }
    this.endProse(opening, closing);
    this.outline.addMarker(this.source, candidate);
    // A user's pattern may match the fence itself, which is then still to be read.
    if (candidate.site === "step_code" && !/```|~~~/.test(this.source.text.slice(opening, closing))) {
      this.claimCode(readBareCode(this.source, this.cues, closing, this.outline));
    }
  }

  /** In a program without a fence, `# Step 2` looks like a heading, but code follows it at once. */
  private isComment(opening: number): boolean {
    const { text } = this.source;
    const below =
      /^# ?step(?!.?code)/i.test(text.slice(opening, opening + 12)) && matchAt(NEXT_LINE, text, opening);
    if (!below) {
      return false;
    }
    return this.outline.notes.has(NOTES.unmarkedCode) || isProgram([...statementsOf(below[1])]);
  }

  private fence(run: Span): void {
    const fence = readFence(this.source.text, run);
    if (!fence) {
      return;
    }
    this.endProse(run.start - (fence.isQuoted ? lineBefore(this.source.text, run.start).length : 0));
    if (!fence.isClosed) {
      this.outline.notes.add(NOTES.openFence);
    }
    const isCode =
      !this.readJsonFence(fence) && (fence.language === "python" || fence.language === "untagged");
    const end = isCode ? readFencedCode(this.source, fence, this.outline) : fence.end;
    this.claimCode({ end, reach: fence.end });
  }

  /** JSON in a fence is read if it holds steps or code; otherwise it is only data. */
  private readJsonFence({ language, body }: Fence): boolean {
    const json = slice(this.source, body);
    const isJson =
      language === "json" || (language === "untagged" && findJsonStarts(json.text.trim())[0] === 0);
    if (!isJson) {
      return false;
    }
    const trial = new Outline();
    scan(json, this.patterns, trial);
    if (trial.parts.every(({ kind }) => kind === "text")) {
      return false;
    }
    scan(json, this.patterns, this.outline);
    return true;
  }

  private tag({ start, end, name, isClosing }: Tag): void {
    this.endProse(start, end);
    if (isClosing) {
      this.outline.awaitsCode &&= !namesCode(name);
    } else if (namesOutput(name)) {
      const next = nextCue(this.cues, end, (cue) => cue.kind === "tag" && cue.tag.name === name);
      const isMentioned = !next && /\p{L} $/u.test(this.source.text.slice(Math.max(0, start - 2), start));
      this.claim(isMentioned ? end : (next?.at ?? this.source.text.length));
    } else if (namesCode(name)) {
      this.claimCode(readBareCode(this.source, this.cues, end, this.outline));
    }
  }

  private json(start: number): void {
    const { members, end, isWhole } = readJson(this.source.text, start);
    this.endProse(start);
    if (!isWhole) {
      this.outline.notes.add(NOTES.brokenJson);
    }
    let from = start;
    for (const { key, values } of members) {
      const cue = key && nextCue(this.cues, from, ({ kind, at }) => kind === "marker" || at > key.end);
      const candidate = key && cue?.kind === "marker" && cue.at <= key.end ? cue.candidate : undefined;
      if (candidate) {
        this.outline.addMarker(this.source, candidate);
      }
      const name = key ? slice(this.source, key).text : "";
      const strings = namesOutput(name) ? [] : values.map((value) => unescaped(slice(this.source, value)));
      this.jsonValues(strings, candidate?.site === "step_code" || namesCode(name));
      from = (values.at(-1) ?? key)?.end ?? from;
    }
    this.claim(end);
  }

  private jsonValues(strings: Excerpt[], isCode: boolean): void {
    if (isCode && strings.length > 0 && !strings.some(({ text }) => /^[ \t]*(?:```|~~~)/m.test(text))) {
      addEnclosedCode(joinLines(strings), this.outline);
      return;
    }
    for (const string of strings) {
      scan(string, this.patterns, this.outline);
    }
  }
}
