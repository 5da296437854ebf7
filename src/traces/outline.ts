import { type Excerpt, locate, trimmed } from "./excerpt.js";
import type { Candidate } from "./markers.js";
import { type Note, NOTES } from "./notes.js";
import type { Marker, Span } from "./span.js";
import type { Statement } from "./statements.js";

/** A piece of a response. Spans are of the response, but those of `statements` are of `code`. */
export type Part =
  | { kind: "marker"; marker: Omit<Marker, "step">; number?: string }
  | { kind: "text"; span: Span }
  | { kind: "code"; code: Excerpt; statements: Statement[]; hasSite: boolean };

/** The parts of a response, collected in order. It sees to it that a step or a block has one site, not two. */
export class Outline {
  readonly parts: Part[] = [];
  readonly notes = new Set<Note>();
  /** Whether a `step_code` marker is still waiting for its block. */
  awaitsCode = false;

  addMarker(source: Excerpt, candidate: Candidate): void {
    const { site, number, opening } = candidate;
    const marker = { site, ...locate(source, candidate), opening: source.origin(opening) };
    const last = this.parts.at(-1);
    // `<step>Step 1:` and `"step": "Step 1: ..."` say one thing twice.
    const isEcho =
      last?.kind === "marker" &&
      last.marker.site === site &&
      candidate.form === "line" &&
      (last.number ?? number) === number;
    if (!isEcho) {
      this.parts.push({ kind: "marker", marker, number });
    } else {
      last.number = number;
    }
    this.awaitsCode = site === "step_code";
  }

  addText(source: Excerpt, span: Span): void {
    const text = source.text.slice(span.start, span.end);
    if (!/[\p{L}\p{N}]/u.test(text)) {
      return;
    }
    if (/[.!?] +\**Step \d+\**:/.test(text)) {
      this.notes.add(NOTES.inlineMarker);
    }
    this.parts.push({ kind: "text", span: locate(source, trimmed(source.text, span)) });
  }

  /** `fence` is the block's site, as a span of the response, unless a marker announced the block. */
  addCode(code: Excerpt, statements: Statement[], fence?: Span): void {
    if (code.text.trim() === "" && !fence) {
      return;
    }
    if (fence && !this.awaitsCode) {
      this.parts.push({ kind: "marker", marker: { site: "step_code", ...fence, opening: fence.start } });
    }
    const hasSite = this.awaitsCode || fence !== undefined;
    if (!hasSite) {
      this.notes.add(NOTES.bareCode);
    }
    if (statements.some(({ kind }) => kind === "broken")) {
      this.notes.add(NOTES.brokenCode);
    }
    this.parts.push({ kind: "code", code, statements, hasSite });
    this.awaitsCode = false;
  }
}
