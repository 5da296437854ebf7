import { average, difference } from "../../numerics/estimate.js";
import { CLASSIFIERS, FOLDS, type PredictorName, type ProbeMetric } from "../results.js";
import { SYMBOLS } from "../symbols/results.js";
import { type Evidence, problemsIn } from "./evidence.js";
import { type ClaimRule, type Effect, Missing } from "./rule.js";

export const modality: ClaimRule = {
  finding: "Code states carry a question's symbols better than image states.",
  paper: [
    {
      name: "code_over_image",
      title: "accuracy on code less that on images, over symbols and classifiers",
      unit: "score",
      measure: (evidence) => codeOverImage(evidence, "all"),
    },
  ],
  controls: [
    {
      name: "unspelled_code_over_image",
      title:
        "z-scored balanced accuracy on code less that on images, where the code does not spell the symbol",
      unit: "score",
      measure: (evidence) => codeOverImage(evidence, "unspelled"),
    },
  ],
};

/** Code and image states differ in scale, which alone can part their raw scores. A forest does not see scale. */
const SCORED: Record<"all" | "unspelled", [ProbeMetric, readonly PredictorName[]]> = {
  all: ["accuracy", CLASSIFIERS],
  unspelled: ["balanced_accuracy", ["knn_z", "svm_z", "forest"]],
};

function codeOverImage(evidence: Evidence, traces: keyof typeof SCORED): Effect {
  const { modalities, hasCode, symbols } = evidence.findings.symbols;
  if (!evidence.settings.bundledProbes) throw new Missing("the bundled probes were left out");
  if (modalities.length < 2)
    throw new Missing(
      "it needs code_pooled and image_pooled rows, from a vision-language model and --sites pooled",
    );
  if (symbols.length === 0) throw new Missing("no trace has a question and both pooled rows");
  if (traces === "unspelled" && !hasCode) throw new Missing("some code_pooled rows lack their code as text");

  const where = traces === "unspelled" ? " whose code does not spell it" : "";
  const pairs = symbols.flatMap(({ count: { symbol }, [traces]: { code, image } }) =>
    code && image && evidence.hasEnough(code) ? [{ symbol, code, image }] : [],
  );
  if (pairs.length === 0) {
    const fewest = evidence.fewestProblems;
    throw new Missing(
      `no symbol has ${fewest} problems${where}, ${FOLDS} of them with it and ${FOLDS} without`,
    );
  }
  const unused = SYMBOLS.filter((name) => !pairs.some(({ symbol }) => symbol === name));
  if (unused.length > 0)
    evidence.caveats.add(
      `Too rare${where && ` among the problems${where}`}, and left out: ${unused.join(", ")}.`,
    );

  const [metric, predictors] = SCORED[traces];
  const gaps = pairs.flatMap(({ code, image }) =>
    predictors.map((name) =>
      difference(evidence.score(code, name, metric), evidence.score(image, name, metric)),
    ),
  );
  return { estimate: average(gaps), problems: problemsIn(pairs.map(({ code }) => code)) };
}
