// What the three notebooks share: the demo's stores, and ways to show a result in a cell.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { escape } from "html-escaper";
import { demo, type Progress } from "stepscope";

declare const Deno: { jupyter: { display: (bundle: object, options: { raw: true }) => Promise<void> } };

const OUTPUTS = fileURLToPath(new URL("../outputs", import.meta.url));

/** A path under `outputs/notebooks`. */
export function output(...names: string[]): string {
  return join(OUTPUTS, "notebooks", ...names);
}

/** Prints each task as it starts. The library is silent without this. */
export const progress: Progress = {
  note: () => undefined,
  task(title, total, unit) {
    console.log(`${title}: ${total.toLocaleString("en")} ${unit}`);
    return () => undefined;
  },
};

/** The stores of the demo in `STEPSCOPE_DEMO`, or else in `outputs/demo`. If it has not been run there, it is run first. */
export async function demoStores(): Promise<string[]> {
  const out = process.env.STEPSCOPE_DEMO || join(OUTPUTS, "demo");
  if (!existsSync(join(out, "report.html"))) await demo({ out }, progress);
  return ["base", "instruct"].map((name) => join(out, "stores", name));
}

async function display(type: string, content: string): Promise<void> {
  await Deno.jupyter.display({ [type]: content }, { raw: true });
  // Deno's kernel can report a cell as finished before it has sent this, and Jupyter then drops it.
  await setTimeout(200);
}

/** Shows one of the figures that `analyze` wrote to `out`. */
export function figure(out: string, name: string): Promise<void> {
  return display("image/svg+xml", readFileSync(join(out, "figures", `${name}.svg`), "utf8"));
}

export function table(rows: Record<string, string | number | null>[]): Promise<void> {
  if (rows.length === 0) throw new Error("The table has no rows.");
  const text = (value: string | number | null): string =>
    typeof value === "number" ? value.toLocaleString("en", { maximumFractionDigits: 3 }) : (value ?? "");
  const line = (tag: string, cells: string[]): string =>
    `<tr>${cells.map((cell) => `<${tag}>${escape(cell)}</${tag}>`).join("")}</tr>`;
  const body = rows.map((row) => line("td", Object.values(row).map(text)));
  return display("text/html", `<table>${line("th", Object.keys(rows[0]))}${body.join("")}</table>`);
}
