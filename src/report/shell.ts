import { createHash } from "node:crypto";
import { Html, html } from "./html.js";

const STYLE = `
  body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 1120px; margin: 2rem auto; padding: 0 1rem; }
  h1 { margin-bottom: 0.25rem; }
  h2 { margin-top: 2.5rem; padding-top: 1rem; border-top: 1px solid #ddd; }
  p, li, figcaption { max-width: 52rem; }
  a { color: #0b5cad; }
  figure { margin: 1.5rem 0; }
  figcaption, .quiet { color: #555; font-size: 0.9rem; }
  .notice { background: #fff4d6; border-left: 4px solid #e69f00; padding: 0.5rem 0.75rem; }
  .scroll { overflow-x: auto; }
  table { border-collapse: collapse; font-size: 0.9rem; }
  th, td { text-align: left; vertical-align: top; padding: 0.3rem 1.25rem 0.3rem 0; border-bottom: 1px solid #e4e4e4; }
  td:first-child { white-space: nowrap; }
  summary { cursor: pointer; }
`;

export interface Program {
  script: string;
  style: string;
}

/** One page that needs no network or other file. It can run no script but the `program`'s. */
export function pageShell(title: string, body: Html, program?: Program): string {
  const policy = [
    "default-src 'none'",
    "img-src data:",
    "style-src 'unsafe-inline'",
    "base-uri 'none'",
    "form-action 'none'",
  ];
  if (program) {
    const hash = createHash("sha256").update(program.script).digest("base64");
    // Vega compiles its expressions to functions, and is several times slower without.
    policy.push(`script-src 'sha256-${hash}' 'unsafe-eval'`, "font-src data:");
  }
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}" />
        <link rel="icon" href="data:," />
        <title>${title}</title>
        ${new Html(`<style>${STYLE}${program?.style ?? ""}</style>`)}
      </head>
      <body>
        <main>
          <h1>${title}</h1>
          ${body}
        </main>
        ${new Html(program ? `<script>${program.script}</script>` : "")}
      </body>
    </html>`.text;
}
