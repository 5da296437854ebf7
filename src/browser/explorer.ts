import { html, render, type TemplateResult } from "lit-html";
import { METHOD_NAMES } from "../report/charts/scatter.js";
import type { Cloud, Index, Member } from "../report/payload/format.js";
import { readJson } from "./blocks.js";
import { nearest, type Spot } from "./chart.js";
import { CloudChart } from "./cloud-chart.js";
import { choices, menu } from "./controls.js";
import { one } from "./dom.js";
import { downloadButtons } from "./downloads.js";
import { KEY_HELP, moved } from "./keys.js";
import { Painter } from "./painter.js";
import { describePoint } from "./point.js";
import { Reader } from "./reader.js";
import { type Address, type Selection, snapshotOf } from "./scene.js";
import type { LayerSlider } from "./slider.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/** What the controls hold. They go by name, so that a choice outlives a change of cloud. */
interface Choices {
  cloud: number;
  method: Selection["method"];
  colour: string | null;
  checkpoints: string[];
  trace: string | null;
}

/** With more checkpoints than this, the page opens on the first and the last. */
const MOST_AT_FIRST = 3;

/** The projected states, with their controls, tooltips and traces. */
export class Explorer {
  #choices: Choices = { cloud: 0, method: "pca", colour: null, checkpoints: [], trace: null };
  /** The point under the pointer or the keyboard. */
  #focus: Address | undefined;
  readonly #element: HTMLElement;
  readonly #chart: CloudChart;
  readonly #painter: Painter;
  readonly #reader = new Reader();

  constructor(
    private readonly root: HTMLElement,
    private readonly index: Index,
    private readonly slider: LayerSlider,
  ) {
    const downloads = downloadButtons(async () => snapshotOf(await this.#selection(), index.notices));
    render(
      html`<div class="controls"></div>
        <figure>
          <div
            class="chart"
            tabindex="0"
            role="application"
            aria-label="The states"
            aria-describedby="explorer-help"
          ></div>
          <figcaption>
            <span id="explorer-help"></span> <span class="downloads">${downloads}</span>
          </figcaption>
        </figure>`,
      root,
    );
    this.#element = one(root, ".chart");
    this.#chart = new CloudChart(this.#element, index.notices);
    this.#painter = new Painter(this.#element, (width) => this.#paint(width));
  }

  start(): void {
    const element = this.#element;
    const pointedAt = (event: MouseEvent): Spot<Address> | undefined =>
      nearest(this.#chart.spots, event, element);
    element.addEventListener("pointermove", (event) => void this.#point(pointedAt(event)?.datum));
    for (const type of ["pointerleave", "blur"])
      element.addEventListener(type, () => void this.#point(undefined));
    element.addEventListener("click", (event) => {
      this.#open(pointedAt(event)?.datum);
    });
    element.addEventListener("keydown", (event) => {
      const next = this.#chart.shown && moved(event.key, this.#chart.shown.members, this.#focus);
      if (!next && event.key !== "Enter") return;
      event.preventDefault();
      if (next) void this.#point(next, true);
      else this.#open(this.#focus);
    });
    this.slider.onChange(() => {
      this.#painter.invalidate();
    });
    void this.#choose({});
  }

  async #selection(): Promise<Selection> {
    const { cloud: place, method, colour, checkpoints, trace } = this.#choices;
    const cloud = await readJson<Cloud>(this.index.clouds[place].block);
    const all = cloud.members;
    const chosen = all.filter(({ checkpoint }) => checkpoints.includes(checkpoint));
    const usual = all.length > MOST_AT_FIRST ? [all[0], all[all.length - 1]] : all;
    return {
      cloud,
      members: chosen.length > 0 ? chosen : usual,
      method,
      legend: Math.max(
        0,
        cloud.legends.findIndex(({ label }) => label === colour),
      ),
      layer: this.slider.layer,
      trace: all.some(({ traces }) => traces.some(([name]) => name === trace)) ? trace : null,
    };
  }

  async #choose(changes: Partial<Choices>): Promise<void> {
    this.#choices = { ...this.#choices, ...changes };
    this.#painter.invalidate();
    const selection = await this.#selection();
    render(this.#controls(selection), one(this.root, ".controls"));
    one(this.root, "#explorer-help").textContent =
      `${selection.cloud.caption} Point at one for its token, and click it for its trace. ${KEY_HELP}`;
  }

  async #paint(width: number): Promise<void> {
    const before = this.#chart.shown;
    const selection = await this.#selection();
    await this.#chart.draw(selection, width);
    const { members } = selection;
    const isSame =
      before?.members.length === members.length &&
      before.members.every((member, place) => member === members[place]);
    await this.#point(isSame ? this.#focus : undefined);
  }

  #controls({ cloud, members, method, legend, trace }: Selection): TemplateResult {
    const setting = (changes: Partial<Choices>) => () => void this.#choose(changes);
    const toggled = (member: Member): string[] =>
      cloud.members
        .filter((each) => members.includes(each) !== (each === member))
        .map(({ checkpoint }) => checkpoint);
    const traces = [...new Set(members.flatMap((member) => member.traces.map(([name]) => name)))];
    const reader = members.find((member) => member.traces.some(([name]) => name === trace));
    return html`
      ${choices(
        "Rows",
        "radio",
        this.index.clouds.map(({ set, title }, place) => ({
          label: title,
          chosen: set === cloud.set,
          choose: setting({ cloud: place }),
        })),
      )}
      ${choices(
        "Projection",
        "radio",
        (["pca", "tsne"] as const).map((name) => ({
          label: METHOD_NAMES[name],
          chosen: name === method,
          choose: setting({ method: name }),
        })),
      )}
      ${menu(
        "Colour by",
        cloud.legends.map(({ label }, place) => ({
          label,
          chosen: place === legend,
          choose: setting({ colour: place === 0 ? null : label }),
        })),
      )}
      <div class="pair">
        ${menu(
          "Follow a trace",
          [null, ...traces].map((name) => ({
            label: name ?? "None",
            chosen: name === trace,
            choose: setting({ trace: name }),
          })),
        )}
        <button
          type="button"
          ?disabled=${!reader}
          @click=${() => reader && trace !== null && this.#reader.open(reader, trace)}
        >
          Read
        </button>
      </div>
      ${choices(
        "Checkpoints",
        "checkbox",
        cloud.members.map((member) => ({
          label: member.checkpoint,
          chosen: members.includes(member),
          choose: setting({ checkpoints: toggled(member) }),
        })),
      )}
    `;
  }

  async #point(address: Address | undefined, reveal = false): Promise<void> {
    this.#focus = address;
    const { shown } = this.#chart;
    const spot =
      address &&
      this.#chart.spots.find(({ datum }) => datum.member === address.member && datum.point === address.point);
    this.#element.style.cursor = spot ? "pointer" : "";
    if (!shown || !address || !spot) {
      hideTooltip();
      return;
    }
    const member = shown.members[address.member];
    const { title, domain } = shown.cloud.legends[shown.legend];
    const colour =
      shown.legend > 0 ? `${title}: ${domain[member.classes[shown.legend][address.point]]}` : null;
    const content = await describePoint(member, member.points[address.point], colour);
    if (this.#focus !== address) return;
    const down = this.#element.getBoundingClientRect().top + spot.y;
    if (reveal && (down < innerHeight / 6 || down > innerHeight)) scrollBy(0, down - innerHeight / 2);
    showTooltip(this.#element, spot, content);
  }

  #open(address: Address | undefined): void {
    const member = address && this.#chart.shown?.members[address.member];
    if (!address || !member) return;
    const point = member.points[address.point];
    void this.#point(undefined);
    void this.#reader.open(member, point.trace, point);
    void this.#choose({ trace: point.trace });
  }
}
