import type { AnalyzeSettings } from "../../analysis/options.js";
import type { Figure } from "../charts/figure.js";
import { syntheticNotice } from "./caveats.js";
import type { Choice, Context } from "./context.js";
import { distanceFigures, pairedFigures, rankFigures } from "./geometry.js";
import { probeFigures } from "./probes.js";
import { scatterFigures } from "./scatter.js";
import { symbolFigures } from "./symbols.js";
import { trainingFigures } from "./training.js";

export interface Section {
  id: string;
  /** In the page's menu. */
  label: string;
  heading: string;
  /** Each card shows one of its figures at a time. */
  cards: Choice[][];
  /** Why there may be no figures; undefined where the section is then left out. */
  needs?: string;
}

export interface Drawing {
  /** Only for print: the page has an explorer in their place. */
  scatters: Figure[];
  sections: Section[];
}

const SYNTAX_PROBES = ["syntax-category", "function-call"];

export function needs({ only }: AnalyzeSettings, part: (typeof only)[number], rows: string): string {
  return only.includes(part) ? `It needs ${rows}.` : `It needs ${part}, which this analysis left out.`;
}

/** The report's figures, numbered as in GeoMathCode. */
export function drawFigures(context: Context): Drawing {
  const { analysis, settings } = context;
  const notices = syntheticNotice(analysis.checkpoints);
  const noticed = <T extends Figure>(figure: T): T => ({
    ...figure,
    caveats: [...notices, ...figure.caveats],
  });
  const titles = new Map(analysis.setups.map(({ probe, title }) => [probe, title]));
  const stems = fileStems([...titles.keys()]);
  const stemOf = (probe: string): string => stems.get(probe) ?? "";
  const markers = needs(settings, "geometry", "step or step_code rows that differ from each other");

  const sections: Section[] = [
    {
      id: "distance",
      label: "Distance",
      heading: "Figure 3: spread within a step",
      cards: [distanceFigures(context)],
      needs: markers,
    },
    {
      id: "rank",
      label: "Rank",
      heading: "Figure 4: rank and dimension",
      cards: [rankFigures(context)],
      needs: markers,
    },
    { id: "paired", label: "Change", heading: "What changed from the base", cards: [pairedFigures(context)] },
    {
      id: "training",
      label: "Training",
      heading: "Over training",
      cards: [trainingFigures(context, stemOf)],
    },
    {
      id: "syntax",
      label: "Syntax",
      heading: "Figure 5: probing code tokens",
      cards: [
        probeFigures(context, "figure5-accuracy", "Probing code tokens for their syntax", SYNTAX_PROBES),
      ],
      needs: needs(settings, "probes", "code_token rows, and the bundled probes"),
    },
    {
      id: "symbols",
      label: "Symbols",
      heading: "Table 5: symbols in code and in images",
      cards: [symbolFigures(context)],
      needs: needs(
        settings,
        "probes",
        "code_pooled and image_pooled rows, and a symbol that is common enough to probe",
      ),
    },
    {
      id: "probes",
      label: "Probes",
      heading: "Other probes",
      cards: [...titles]
        .filter(([probe]) => !SYNTAX_PROBES.includes(probe))
        .map(([probe, title]) => probeFigures(context, stemOf(probe), `Probe: ${title}`, [probe])),
    },
  ];
  return {
    scatters: scatterFigures(context).map(noticed),
    sections: sections.map((section) => ({
      ...section,
      cards: section.cards.filter((card) => card.length > 0).map((card) => card.map(noticed)),
    })),
  };
}

/** A probe's name is the user's text, and these become files'. */
function fileStems(probes: readonly string[]): Map<string, string> {
  const stems = new Map<string, string>();
  for (const probe of probes) {
    const plain = probe
      .toLowerCase()
      .replace(/[^a-z0-9_-]+/g, "-")
      .slice(0, 60);
    let stem = `probe-${plain}`;
    while ([...stems.values()].includes(stem)) stem += "_";
    stems.set(probe, stem);
  }
  return stems;
}
