import { difference } from "../../numerics/estimate.js";
import { counted } from "../../progress.js";
import { countProblems } from "../cells.js";
import { depthOf } from "../checkpoints.js";
import type { Statistic } from "../geometry-layer.js";
import type { Contrast, Request } from "../geometry-plan.js";
import type { Evidence } from "./evidence.js";
import { type ClaimRule, Missing, type PartRule } from "./rule.js";

const RESIDUAL = "against the base's, on the same tokens and without the first component";

export const sft: ClaimRule = {
  finding: "Fine-tuning raises distance and effective rank, and lowers intrinsic dimension.",
  paper: [
    { name: "distance", title: "distance against the base's", ...change("shared", "distance") },
    { name: "erank", title: "effective rank against the base's", ...change("shared", "erank") },
    {
      name: "id",
      title: "intrinsic dimension against the base's",
      expected: "below",
      ...change("shared", "id"),
    },
  ],
  controls: [
    {
      name: "residual_distance",
      title: `relative distance ${RESIDUAL}`,
      ...change("residual", "relativeDistance"),
    },
    { name: "residual_erank", title: `effective rank ${RESIDUAL}`, ...change("spread", "residualErank") },
    {
      name: "residual_twonn",
      title: `TwoNN dimension ${RESIDUAL}`,
      expected: "below",
      ...change("residual", "twonn"),
    },
  ],
};

/** Tuned less base, on the shared problems or on one of the paired requests. */
function change(
  rows: "shared" | "spread" | "residual",
  statistic: Statistic,
): Pick<PartRule, "unit" | "measure"> {
  return {
    unit: "log_ratio",
    measure: (tuned, base) => {
      if (!base) throw new Missing("it needs a second store, to compare with the first");
      const requests = contrastsOf(tuned, base).flatMap((contrast): [Request, Request][] =>
        rows === "shared" ? [contrast.shared] : contrast.paired ? [contrast.paired[rows]] : [],
      );
      if (requests.length === 0) {
        throw new Missing(
          `the two did not read the same tokens at a step of ${tuned.settings.minProblems} or more problems; ` +
            "extract both from one file of traces, with one --template and --anchor",
        );
      }
      const layers = tuned.layers(base.layers());
      return tuned.overSteps(
        requests.map((samples) => {
          const before = base.logarithm(samples[0], statistic, layers);
          const after = tuned.logarithm(samples[1], statistic, layers);
          return { estimate: before && after && difference(after, before), samples };
        }),
      );
    },
  };
}

/** Notes, too, all that a difference could be put down to beside the weights. */
function contrastsOf({ findings, settings, caveats }: Evidence, base: Evidence): Contrast[] {
  const { pairing, contrasts } = findings.geometry;
  const both = [base.findings.checkpoint, findings.checkpoint];
  if (depthOf(both[0]) !== depthOf(both[1]))
    throw new Missing(
      `the two have ${both.map(depthOf).join(" and ")} blocks, so their layers do not correspond`,
    );
  if (!pairing || contrasts.length === 0)
    throw new Missing(`no step has markers in both for ${settings.minProblems} or more shared problems`);

  for (const { name, rows } of both) {
    const lost = countProblems(rows) - pairing.shared.size;
    if (lost > 0) caveats.add(`It leaves out ${counted(lost, "problem")} that only ${name} has.`);
  }
  if (pairing.partners.size === 0)
    caveats.add("The two read different tokens, so text and weights both differ.");
  if (pairing.assumed)
    caveats.add("Token ids are not recorded. The rows agree, so the tokens are taken to be the same.");
  if (contrasts.some(({ shared }) => shared[0].rows.length !== shared[1].rows.length))
    caveats.add("The paper's measure compares steps of unequal n, and ranks grow with n.");
  return contrasts;
}
