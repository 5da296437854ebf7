import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, type Page } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

/** The machine's own Chromium: the one that CHROMIUM names, or else one on the path. */
export function launchChromium() {
  const onPath = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => NAMES.map((name) => join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath)
    throw new Error("No Chromium was found. Install one (apt install chromium), or set CHROMIUM.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Scrolls to a chart, and waits until it shows what the controls say. */
export async function drawn(page: Page, figure: string) {
  const chart = page.locator(`${figure} .chart`);
  await chart.scrollIntoViewIfNeeded();
  await chart.and(page.locator('[aria-busy="false"]')).waitFor();
  return chart;
}
