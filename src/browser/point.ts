import { html, type TemplateResult } from "lit-html";
import type { Member, Point, TraceText } from "../report/payload/format.js";
import { readJson } from "./blocks.js";

/** The letters shown before and after a token. A causal model's state has seen only those before. */
const [BEFORE, AFTER] = [140, 60];

/** Undefined for an imported store that has no table of traces. */
export async function readTrace({ traces }: Member, name: string): Promise<TraceText | undefined> {
  const block = traces.find(([trace]) => trace === name)?.[1];
  return block === undefined
    ? undefined
    : (await readJson<TraceText[]>(block)).find(({ trace }) => trace === name);
}

/** The prompt and the response as one text, and a point's place in it, where both are known. */
export function placed(
  trace: TraceText | undefined,
  point: Point | undefined,
): { text: string; span: [number, number] | null } {
  const prompt = trace?.prompt ?? "";
  const text = prompt + (trace?.response ?? "");
  const [start, end] = point?.span?.map((offset) => offset + prompt.length) ?? [-1, -1];
  return { text, span: start >= 0 && end <= text.length ? [start, end] : null };
}

/** "code_token · step 2 · function_call · np.array · token 143" */
export function factsOf({ site, step, category, label, token }: Point): string {
  const facts = [
    site,
    step === null ? null : `step ${step}`,
    category,
    label,
    token === null ? null : `token ${token}`,
  ];
  return facts.filter((fact) => fact !== null).join(" · ");
}

/** A point's token in its context. */
export async function describePoint(
  member: Member,
  point: Point,
  colour: string | null,
): Promise<TemplateResult> {
  const { text, span } = placed(await readTrace(member, point.trace), point);
  const [start, end] = span ?? [0, 0];
  const [before, token, after] = span
    ? [
        (start > BEFORE ? "…" : "") + text.slice(Math.max(0, start - BEFORE), start),
        text.slice(start, end),
        text.slice(end, end + AFTER) + (end + AFTER < text.length ? "…" : ""),
      ]
    : ["", point.text?.slice(0, 2 * BEFORE) ?? "", ""];
  // prettier-ignore
  const context = html`<pre>${before}<mark>${token}</mark>${after}</pre>`;
  return html`<p><b>${point.trace}</b> in ${member.checkpoint}</p>
    <p class="quiet">${factsOf(point)}</p>
    ${colour === null ? "" : html`<p class="quiet">${colour}</p>`} ${before + token === "" ? "" : context}`;
}
