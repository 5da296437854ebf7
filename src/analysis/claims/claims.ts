import type { Findings } from "../findings.js";
import type { AnalyzeSettings } from "../options.js";
import { abstraction } from "./abstraction.js";
import { type Claim, CLAIM_IDS, type ClaimId, type ClaimPart } from "./claim.js";
import { depth } from "./depth.js";
import { Evidence } from "./evidence.js";
import { modality } from "./modality.js";
import type { ClaimRule } from "./rule.js";
import { separation } from "./separation.js";
import { sft } from "./sft.js";
import { syntax } from "./syntax.js";
import { decide, type Decision, decideUnderControls, judgeParts } from "./verdict.js";

const RULES: Record<ClaimId, ClaimRule> = { separation, depth, sft, syntax, abstraction, modality };

/** Every claim on every checkpoint, except that a base with others to compare has no `sft` of its own. */
export function judgeClaims(all: readonly Findings[], settings: AnalyzeSettings): Claim[] {
  return all.flatMap((findings, index) =>
    CLAIM_IDS.filter((id) => id !== "sft" || index > 0 || all.length === 1).map((id) =>
      judgeClaim(id, findings, id === "sft" && index > 0 ? all[0] : undefined, settings),
    ),
  );
}

function judgeClaim(
  id: ClaimId,
  findings: Findings,
  base: Findings | undefined,
  settings: AnalyzeSettings,
): Claim {
  const rule = RULES[id];
  const [evidence, baseEvidence] = [new Evidence(findings, settings), base && new Evidence(base, settings)];
  const measures = judgeParts(rule.paper, false, evidence, baseEvidence);
  const controls = judgeParts(rule.controls, true, evidence, baseEvidence);
  const paper = decide(measures);
  const controlled = decideUnderControls(controls, paper);
  const parts = [...measures, ...controls];
  const measured = parts.some(({ effect }) => effect !== null);
  const heldBack = paper.verdict !== "supported" && decide(controls).verdict === "supported";
  const preface = heldBack ? "The controls pass, but the paper's measure does not. " : "";
  return {
    id,
    checkpoint: findings.checkpoint.name,
    base: base?.checkpoint.name ?? null,
    finding: rule.finding,
    paper: paper.verdict,
    controlled: controlled.verdict,
    sentences: { paper: sentenceOf(paper), controlled: preface + sentenceOf(controlled) },
    caveats: measured ? [...(rule.caveats ?? []), ...evidence.caveats] : [],
    parts,
  };
}

/** Of the deciding parts, the one whose effect is fewest margins of error on the claim's side of its threshold. */
function sentenceOf({ deciding }: Decision): string {
  const strength = ({ effect, high, threshold, expected }: ClaimPart): number =>
    effect === null || high === null
      ? 0
      : ((expected === "above" ? 1 : -1) * (effect - threshold)) / Math.max(high - effect, Number.EPSILON);
  return deciding.toSorted((a, b) => strength(a) - strength(b))[0].sentence;
}
