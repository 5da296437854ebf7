import { type NewList, repeatable } from "../formats/lists.js";
import { groupBy } from "../numerics/sampling.js";
import { counted } from "../progress.js";
import { fileOf } from "../runner/embedder.js";
import { findSections, pathPassages } from "../traces/sections.js";
import { findSpans } from "../traces/sites.js";
import { listTraces } from "../traces/skipped.js";
import type { Skipped, Trace } from "../traces/trace.js";
import { UnreadableImage } from "../vision/picture.js";
import { Alignment, type Occurrence, type Site } from "./alignment.js";
import { CodeSample } from "./code-sample.js";
import { type Diagram, openDiagrams } from "./diagrams.js";
import { MatchedSample } from "./matched.js";
import type { ExtractSettings } from "./options.js";
import { type PlannedSequence, type Pooled, poolTrace } from "./pooled.js";
import { type Reader, readTrace } from "./reading.js";

/** It has sites or pooled rows, or both. Its ids are of prompt and response. */
export interface PlannedTrace extends PlannedSequence {
  trace: Pick<Trace, "trace" | "group" | "question" | "response" | "answer" | "labels">;
  prompt: string;
  /** In the order of their tokens. */
  sites: Site[];
  pooled: Pooled[];
  diagrams: Diagram[];
}

/** Which states to take, settled before any is computed. */
export interface Plan {
  /** Read from a list at each pass. */
  traces: Iterable<PlannedTrace>;
  count: number;
  skipped: Skipped[];
  notes: string[];
}

export async function planExtraction(
  traces: Iterable<Trace>,
  reader: Reader,
  settings: ExtractSettings,
  newList: NewList,
): Promise<Plan> {
  const wants = (sites: ExtractSettings["sites"][number]): boolean => settings.sites.includes(sites);
  const diagramsOf = await openDiagrams(settings.executed, settings.data, newList);
  const pictures = pictureSource(traces, reader, settings);
  const sample = new CodeSample(settings.codeTokens, settings.seed, newList);
  const matched = new MatchedSample(settings.matchedTokens, settings.seed);

  // Which code and matched tokens they get is known only once all are in.
  const drafts = newList<PlannedTrace>();
  const remarked = new Map<string, { trace: string }[]>();

  /** Returns the reason, if the trace is skipped. */
  async function plan(trace: Trace): Promise<string | undefined> {
    const { response = "" } = trace;
    const { markers, codeTokens, passages, blocks, notes } = findSpans(response, settings);
    const ranked = sample.count(wants("code") ? codeTokens : []);
    const dual = wants("sections") ? findSections(response, blocks) : undefined;
    const headings = dual?.sections ?? [];
    if (markers.length + headings.length === 0)
      return response.trim() ? "no step marker or code block" : "no response";
    const { prompt, tokens, images, remarks } = await readTrace(
      trace,
      reader,
      settings.template !== undefined,
    );
    if (tokens.ids.length > reader.context && settings.sites.some((sites) => sites !== "pooled")) {
      return `too long for the model's context of ${counted(reader.context, "token")}`;
    }

    const alignment = new Alignment(tokens, prompt.length, response);
    const markerSites = [...(wants("markers") ? markers : []), ...headings].map((marker) =>
      alignment.marker(marker, settings.anchor),
    );
    if (markerSites.includes(undefined)) return "a marker ends in a character that no token holds";
    sample.offer(trace.trace, alignment.claims(ranked));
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
    const { group, question, answer, labels } = trace;
    drafts.push({
      trace: { trace: trace.trace, group, question, response, answer, labels },
      prompt,
      ids: Int32Array.from(tokens.ids),
      images: images.map(fileOf),
      sites: markerSites.filter((site) => site !== undefined),
      pooled: "pooled" in pooling ? pooling.pooled : [],
      diagrams,
    });
    const lack = "lack" in pooling ? [`no pooled rows, as ${pooling.lack}`] : [];
    for (const remark of [...remarks, ...new Set(notes), ...lack]) {
      const cases = remarked.get(remark) ?? [];
      cases.push({ trace: trace.trace });
      remarked.set(remark, cases);
    }
    return undefined;
  }

  const skipped: Skipped[] = [];
  for (const trace of traces) {
    const reason = await plan(trace).catch((error: unknown) => {
      if (error instanceof UnreadableImage) return error.message;
      throw error;
    });
    if (reason !== undefined) skipped.push({ trace: trace.trace, reason });
  }

  const { occurrences: code, ambiguous } = sample.draw();
  const { occurrences } = matched;
  const planned = withSites(drafts, [...code, ...occurrences]);
  let count = 0;
  for (const each of planned) {
    if (hasRows(each)) count += 1;
    else skipped.push({ trace: each.trace.trace, reason: "none of the chosen sites lies in it" });
  }

  const notes = [...remarked].map(([remark, cases]) => `In ${listTraces(cases)}: ${remark}.`);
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
  const kept = repeatable(function* () {
    for (const each of planned) if (hasRows(each)) yield each;
  });
  return { traces: kept, count, skipped, notes };
}

function withSites(drafts: Iterable<PlannedTrace>, sampled: readonly Occurrence[]): Iterable<PlannedTrace> {
  const byTrace = groupBy(sampled, ({ trace }) => trace);
  return repeatable(function* () {
    for (const draft of drafts) {
      const own = (byTrace.get(draft.trace.trace) ?? []).map(({ site }) => site);
      yield { ...draft, sites: [...draft.sites, ...own].sort((a, b) => a.token - b.token) };
    }
  });
}

function hasRows({ sites, pooled }: PlannedTrace): boolean {
  return sites.length + pooled.length > 0;
}

/** One source for all traces: a probe could tell drawn diagrams from the problems' own by their style alone. */
function pictureSource(
  traces: Iterable<Trace>,
  { prompter }: Reader,
  { executed }: ExtractSettings,
): { source?: "executed" | "record"; note: string } {
  if (!prompter.processor)
    return { note: "There are no image_pooled rows, as the checkpoint reads only text." };
  if (executed !== undefined)
    return { source: "executed", note: "image_pooled is of the last figure that the middle code step drew." };
  for (const { images } of traces) {
    if (images.length === 0) continue;
    return {
      source: "record",
      note: "image_pooled is of each record's first image; --executed takes the figures that the code draws.",
    };
  }
  return {
    note: "There are no image_pooled rows, as no record has an image; --executed takes the figures that the code draws.",
  };
}
