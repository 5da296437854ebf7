import { locate, trimmed } from "./excerpt.js";
import type { Patterns } from "./markers.js";
import { NOTES } from "./notes.js";
import { Outline, type Part } from "./outline.js";
import { scan } from "./scan.js";
import type { CodeBlock, CodeToken, Passage, Span, Spans } from "./span.js";

export interface SiteOptions extends Patterns {
  /** Which steps' code gives `codeTokens`. By default the middle one of those that have code. */
  codeSteps?: "middle" | "all";
}

type Code = Extract<Part, { kind: "code" }>;

/** The markers, code tokens and passages of a response, each in order. */
export function findSpans(response: string, options: SiteOptions = {}): Spans {
  const { codeSteps = "middle", ...patterns } = options;
  const outline = new Outline();
  scan({ text: response, origin: (index) => index }, patterns, outline);

  const { parts, notes } = outline;
  const hasSteps = parts.some((part) => part.kind === "marker" && part.marker.site === "step");
  const spans: Spans = { markers: [], codeTokens: [], passages: [], blocks: [], notes: [] };
  const tokens: CodeToken[][] = [];
  let step = 0;
  for (const part of parts) {
    step += Number(opensStep(part, hasSteps));
    if (part.kind === "marker") {
      spans.markers.push({ ...part.marker, step });
      if (part.marker.site === "step" && /^\d/.test(part.number ?? "") && Number(part.number) !== step) {
        notes.add(NOTES.renumbered);
      }
    } else if (part.kind === "text") {
      spans.passages.push({ ...part.span, kind: "text", step });
    } else if (part.code.text.trim() !== "") {
      spans.blocks.push(blockOf(part, step));
      spans.passages.push(...passagesOf(part, step));
      tokens.push(tokensOf(part, step, response.length));
    }
  }
  const middle = middleStep(spans.blocks);
  const codeTokens = tokens.flat().filter((token) => codeSteps === "all" || token.step === middle);
  return { ...spans, codeTokens, notes: [...notes] };
}

/** Of the n steps that have code, number ⌈n/2⌉. Code before the first step counts only if no step has any. */
export function middleStep(blocks: readonly CodeBlock[]): number | undefined {
  const steps = [...new Set(blocks.map((block) => block.step))];
  const numbered = steps.length > 1 ? steps.filter((step) => step > 0) : steps;
  return numbered.at(Math.ceil(numbered.length / 2) - 1);
}

/** Where a response has no step markers, each block is a step. */
function opensStep(part: Part, hasSteps: boolean): boolean {
  if (part.kind === "marker") {
    return part.marker.site === "step" || !hasSteps;
  }
  return part.kind === "code" && !part.hasSite && !hasSteps;
}

function blockOf({ code, statements }: Code, step: number): CodeBlock {
  const span = trimmed(code.text, { start: 0, end: code.text.length });
  const margin =
    /^[ \t]*$/.exec(code.text.slice(0, statements.at(0)?.start).split("\n").pop() ?? "")?.[0] ?? "";
  const lines = code.text.slice(span.start, span.end).split("\n");
  const source = lines.map((line) => (line.startsWith(margin) ? line.slice(margin.length) : line)).join("\n");
  return { ...locate(code, span), step, source };
}

/** The block without its broken statements, which may be prose or output. */
function passagesOf({ code, statements }: Code, step: number): Passage[] {
  const broken: Span[] = statements.filter(({ kind }) => kind === "broken");
  const starts = [0, ...broken.map(({ end }) => end)];
  return starts
    .map((start, index) => trimmed(code.text, { start, end: broken.at(index)?.start ?? code.text.length }))
    .filter(({ start, end }) => start < end)
    .map((span) => ({ ...locate(code, span), kind: "code", step }));
}

function tokensOf({ code, statements }: Code, step: number, responseLength: number): CodeToken[] {
  const tokens = statements.flatMap(({ heads }) =>
    heads.map((head) => ({ ...head, ...locate(code, head), step })),
  );
  // Where a response is cut off, `return` or `break` may be the start of a longer name.
  return tokens.filter(({ end }) => end < responseLength);
}
