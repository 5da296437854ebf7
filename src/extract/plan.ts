import { existsSync } from "node:fs";
import type { Checkpoint } from "../checkpoint/checkpoint.js";
import type { Tokens } from "../checkpoint/tokenizer.js";
import { groupBy, stratifiedSample } from "../numerics/sampling.js";
import { counted } from "../progress.js";
import { findSpans } from "../traces/sites.js";
import { listTraces } from "../traces/skipped.js";
import type { Spans } from "../traces/span.js";
import type { Skipped, Trace } from "../traces/trace.js";
import { Alignment, type Site } from "./alignment.js";
import { type MatchedPair, matchedPairs, sampleMatched } from "./matched.js";
import type { ExtractSettings } from "./options.js";
import { readTrace } from "./reading.js";

export interface PlannedTrace {
  trace: Trace;
  prompt: string;
  tokens: Tokens;
  ids: number[];
  /** In the order of their tokens; never empty. */
  sites: Site[];
}

/** Which states to take, settled before any is computed. */
export interface Plan {
  traces: PlannedTrace[];
  skipped: Skipped[];
  notes: string[];
}

export async function planExtraction(
  traces: readonly Trace[],
  checkpoint: Checkpoint,
  context: number,
  settings: ExtractSettings,
): Promise<Plan> {
  const wants = { markers: settings.sites.includes("markers"), code: settings.sites.includes("code") };
  const spans = traces.map(({ response }) => findSpans(response ?? "", settings));

  // Drawn from the text alone, so that every checkpoint gets the same sample whatever it has to skip.
  const nodes = wants.code ? spans.flatMap(({ codeTokens }) => codeTokens) : [];
  const chosen = new Set(stratifiedSample(nodes, ({ label }) => label, settings.codeTokens, settings.seed));

  const planned: PlannedTrace[] = [];
  const skipped: Skipped[] = [];
  const remarks: { trace: string; remark: string }[] = [];
  const pairs: MatchedPair[][] = [];
  let ambiguous = 0;

  for (const [index, trace] of traces.entries()) {
    const { response = "" } = trace;
    const { markers, codeTokens, passages } = spans[index];
    if (markers.length === 0) {
      skipped.push({
        trace: trace.trace,
        reason: response.trim() ? "no step marker or code block" : "no response",
      });
      continue;
    }
    const reading = await readTrace(trace, checkpoint, settings.template !== undefined);
    const { prompt, tokens } = reading;
    const { ids } = tokens;
    if (ids.length > context) {
      skipped.push({
        trace: trace.trace,
        reason: `too long for the model's context of ${counted(context, "token")}`,
      });
      continue;
    }

    const alignment = new Alignment(tokens, prompt.length, response);
    const markerSites = wants.markers
      ? markers.map((marker) => alignment.marker(marker, settings.anchor))
      : [];
    if (markerSites.includes(undefined)) {
      skipped.push({ trace: trace.trace, reason: "a marker ends in a character that no token holds" });
      continue;
    }
    const code = alignment.codeTokens(codeTokens, chosen);
    ambiguous += code.ambiguous;
    const occurrences = (wants.code ? passages : []).flatMap((passage) =>
      Array.from(alignment.within(passage), (token) => ({
        trace: planned.length,
        token,
        id: ids[token],
        passage,
      })),
    );
    pairs.push(matchedPairs(occurrences, settings.seed));
    planned.push({
      trace,
      prompt,
      tokens,
      ids,
      sites: [...markerSites.filter((site) => site !== undefined), ...code.sites],
    });
    remarks.push(
      ...[...reading.remarks, ...remarksOn(trace, spans[index])].map((remark) => ({
        trace: trace.trace,
        remark,
      })),
    );
  }

  for (const { trace, token, passage } of sampleMatched(
    pairs.flat(),
    settings.matchedTokens,
    settings.seed,
  )) {
    planned[trace].sites.push({
      site: "matched_token",
      step: passage.step,
      token,
      category: null,
      label: passage.kind,
    });
  }
  for (const { trace, sites } of planned) {
    sites.sort((a, b) => a.token - b.token);
    if (sites.length === 0)
      skipped.push({ trace: trace.trace, reason: "none of the chosen sites lies in it" });
  }

  const notes = [...groupBy(remarks, ({ remark }) => remark)].map(
    ([remark, cases]) => `In ${listTraces(cases)}: ${remark}.`,
  );
  if (chosen.size < nodes.length) {
    notes.push(`Kept a label-stratified sample of ${chosen.size} of ${counted(nodes.length, "code token")}.`);
  }
  if (ambiguous > 0)
    notes.push(`Dropped ${counted(ambiguous, "code token")} that two categories claim, as in "=[".`);
  return { traces: planned.filter(({ sites }) => sites.length > 0), skipped, notes };
}

function remarksOn(trace: Trace, spans: Spans): string[] {
  const images =
    trace.images.length > 0 ? ["the checkpoint reads only text, so it did not see the images"] : [];
  const missing = trace.images.every((image) => existsSync(image)) ? [] : ["an image file is missing"];
  return [...new Set(spans.notes), ...images, ...missing];
}
