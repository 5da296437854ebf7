import { groupBy } from "../numerics/sampling.js";
import { counted } from "../progress.js";
import { findSections, pathPassages } from "../traces/sections.js";
import { findSpans } from "../traces/sites.js";
import { listTraces } from "../traces/skipped.js";
import type { Skipped, Trace } from "../traces/trace.js";
import { UnreadableImage } from "../vision/picture.js";
import { Alignment, type Site } from "./alignment.js";
import { sampleCodeTokens } from "./code-sample.js";
import { type Diagram, openDiagrams } from "./diagrams.js";
import { MatchedSample } from "./matched.js";
import type { ExtractSettings } from "./options.js";
import { type Pooled, poolTrace } from "./pooled.js";
import { type Reader, type Reading, readTrace } from "./reading.js";

/** It has sites or pooled rows, or both. All of a run's are held at once, so it keeps no more than it must. */
export interface PlannedTrace extends Pick<Reading, "prompt" | "images"> {
  trace: Trace;
  /** Of prompt and response. */
  ids: Int32Array;
  /** In the order of their tokens. */
  sites: Site[];
  pooled: Pooled[];
  diagrams: Diagram[];
}

/** Which states to take, settled before any is computed. */
export interface Plan {
  traces: PlannedTrace[];
  skipped: Skipped[];
  notes: string[];
}

export async function planExtraction(
  traces: readonly Trace[],
  reader: Reader,
  settings: ExtractSettings,
): Promise<Plan> {
  const wants = (sites: ExtractSettings["sites"][number]): boolean => settings.sites.includes(sites);
  const diagramsOf = await openDiagrams(settings.executed, settings.data);
  const pictures = pictureSource(traces, reader, settings);
  const sample = sampleCodeTokens(wants("code") ? traces : [], settings);
  const matched = new MatchedSample(settings.matchedTokens, settings.seed);

  const planned: PlannedTrace[] = [];
  const remarks: { trace: string; remark: string }[] = [];
  let ambiguous = 0;

  /** Returns the reason, if the trace is skipped. */
  async function plan(trace: Trace, index: number): Promise<string | undefined> {
    const { response = "" } = trace;
    const { markers, codeTokens, passages, blocks, notes } = findSpans(response, settings);
    const dual = wants("sections") ? findSections(response, blocks) : undefined;
    const headings = dual?.sections ?? [];
    if (markers.length + headings.length === 0)
      return response.trim() ? "no step marker or code block" : "no response";
    const {
      remarks: own,
      tokens,
      ...reading
    } = await readTrace(trace, reader, settings.template !== undefined);
    if (tokens.ids.length > reader.context && settings.sites.some((sites) => sites !== "pooled")) {
      return `too long for the model's context of ${counted(reader.context, "token")}`;
    }

    const alignment = new Alignment(tokens, reading.prompt.length, response);
    const markerSites = [...(wants("markers") ? markers : []), ...headings].map((marker) =>
      alignment.marker(marker, settings.anchor),
    );
    if (markerSites.includes(undefined)) return "a marker ends in a character that no token holds";
    const code = alignment.codeTokens(
      codeTokens,
      new Set(sample.chosen.get(index)?.map((node) => codeTokens[node])),
    );
    ambiguous += code.ambiguous;
    const compared = dual ? pathPassages(passages, dual) : passages;
    if (wants("code"))
      matched.add(
        trace.trace,
        compared.flatMap((passage) => [...alignment.within(passage)]),
      );

    const diagrams = diagramsOf(trace, blocks);
    const pooling = wants("pooled")
      ? await poolTrace(blocks, diagrams, pictures.source, reader)
      : { pooled: [] };
    const sites = [...markerSites.filter((site) => site !== undefined), ...code.sites];
    planned.push({
      trace,
      ...reading,
      ids: Int32Array.from(tokens.ids),
      sites,
      pooled: "pooled" in pooling ? pooling.pooled : [],
      diagrams,
    });
    const lack = "lack" in pooling ? [`no pooled rows, as ${pooling.lack}`] : [];
    remarks.push(...[...own, ...new Set(notes), ...lack].map((remark) => ({ trace: trace.trace, remark })));
    return undefined;
  }

  const skipped: Skipped[] = [];
  for (const [index, trace] of traces.entries()) {
    const reason = await plan(trace, index).catch((error: unknown) => {
      if (error instanceof UnreadableImage) return error.message;
      throw error;
    });
    if (reason !== undefined) skipped.push({ trace: trace.trace, reason });
  }

  const { occurrences } = matched;
  const sitesOf = new Map(planned.map(({ trace, sites }) => [trace.trace, sites]));
  for (const { trace, site } of occurrences) sitesOf.get(trace)?.push(site);
  const isEmpty = ({ sites, pooled }: PlannedTrace): boolean => sites.length + pooled.length === 0;
  for (const each of planned) {
    each.sites.sort((a, b) => a.token - b.token);
    if (isEmpty(each))
      skipped.push({ trace: each.trace.trace, reason: "none of the chosen sites lies in it" });
  }

  const notes = [...groupBy(remarks, ({ remark }) => remark)].map(
    ([remark, cases]) => `In ${listTraces(cases)}: ${remark}.`,
  );
  if (wants("pooled")) notes.push(pictures.note);
  if (settings.codeTokens < sample.eligible) {
    notes.push(
      `Kept a label-stratified sample of ${settings.codeTokens} of ${counted(sample.eligible, "code token")}.`,
    );
  }
  if (occurrences.length < matched.eligible) {
    notes.push(`Kept a sample of ${occurrences.length} of ${counted(matched.eligible, "matched token")}.`);
  }
  if (ambiguous > 0)
    notes.push(`Dropped ${counted(ambiguous, "code token")} that two categories claim, as in "=[".`);
  return { traces: planned.filter((each) => !isEmpty(each)), skipped, notes };
}

/** One source for all traces: a probe could tell drawn diagrams from the problems' own by their style alone. */
function pictureSource(
  traces: readonly Trace[],
  { prompter }: Reader,
  { executed }: ExtractSettings,
): { source?: "executed" | "record"; note: string } {
  if (!prompter.processor)
    return { note: "There are no image_pooled rows, as the checkpoint reads only text." };
  if (executed !== undefined)
    return { source: "executed", note: "image_pooled is of the last figure that the middle code step drew." };
  return traces.some(({ images }) => images.length > 0)
    ? {
        source: "record",
        note: "image_pooled is of each record's first image; --executed takes the figures that the code draws.",
      }
    : {
        note: "There are no image_pooled rows, as no record has an image; --executed takes the figures that the code draws.",
      };
}
