import hljs from "highlight.js/lib/core";
import json from "highlight.js/lib/languages/json";
import python from "highlight.js/lib/languages/python";
import katex from "katex";
import { element } from "./dom.js";
import { type Segment, segmentsOf } from "./segments.js";

hljs.registerLanguage("python", python);
hljs.registerLanguage("json", json);

type Span = readonly [number, number];

/** A text with its math typeset, its code highlighted, and the letters of `span` marked. Nothing in it becomes markup. */
export function typeset(text: string, span: Span | null = null): { segment: Segment; node: HTMLElement }[] {
  const segments = segmentsOf(text);
  return segments.map((segment, index) => {
    let { start, end } = segment;
    if (segment.kind === "text") {
      // A block breaks the line by itself.
      if (isBlock(segments[index - 1])) start += /^[ \t]*\n*/.exec(text.slice(start, end))?.[0].length ?? 0;
      if (isBlock(segments[index + 1])) end = start + text.slice(start, end).trimEnd().length;
    }
    const node = nodeOf(segment, text.slice(start, end));
    // A token in a fence or a delimiter has no letters on show, so it marks the whole of what that opens.
    const opening = segments[index - 1]?.end ?? 0;
    if (span && span[0] < end && span[1] > start && segment.kind !== "math")
      mark(node, [span[0] - start, span[1] - start]);
    else if (span && span[0] < end && span[1] > opening && segment.kind !== "text")
      node.classList.add("marked");
    return { segment, node };
  });
}

/** A text as it is, with the letters of `span` marked. */
export function verbatim(text: string, span: Span | null): HTMLElement {
  const node = element("pre", "verbatim", text);
  if (span) mark(node, span);
  return node;
}

function isBlock(segment: Segment | undefined): boolean {
  return segment?.kind === "code" || (segment?.kind === "math" && segment.display);
}

function nodeOf(segment: Segment, source: string): HTMLElement {
  switch (segment.kind) {
    case "text":
      return element("span", "", source);
    case "math": {
      const node = element("span", "math");
      // Without `trust`, KaTeX makes no link, image or attribute of the text. What it cannot parse shows as written.
      const options = {
        throwOnError: false,
        errorColor: "#555555",
        strict: false,
        trust: false,
        maxSize: 20,
      };
      katex.render(source, node, { ...options, displayMode: segment.display });
      return node;
    }
    case "code": {
      const node = element("pre", "code", source);
      const language = ["", "python3"].includes(segment.language) ? "python" : segment.language;
      // highlight.js escapes the text. HTML's parser would drop a carriage return, and so move the mark.
      if (hljs.getLanguage(language))
        node.innerHTML = hljs.highlight(source, { language }).value.replaceAll("\r", "&#13;");
      return node;
    }
  }
}

/** Wraps the letters of `span`, which may lie in several of a node's texts. */
function mark(node: HTMLElement, [start, end]: Span): void {
  const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
  const texts: Text[] = [];
  while (walker.nextNode()) texts.push(walker.currentNode as Text);
  let offset = 0;
  for (const text of texts) {
    const [from, to] = [Math.max(0, start - offset), Math.min(text.length, end - offset)];
    offset += text.length;
    if (from >= to) continue;
    const range = new Range();
    range.setStart(text, from);
    range.setEnd(text, to);
    range.surroundContents(element("mark", "marked"));
  }
}
