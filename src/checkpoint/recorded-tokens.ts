import type { Tokenizer, Tokens } from "./tokenizer.js";

/** What a decoder writes for bytes that are not a whole character. */
const BROKEN = "\uFFFD";

/**
 * The spans of given ids in `text`, up to its end; undefined unless they spell it. A model does not always write
 * the tokens that encoding its text would give, so their spans come from decoding them.
 */
export async function locateTokens(
  tokenizer: Tokenizer,
  ids: number[],
  text: string,
): Promise<Tokens | undefined> {
  const [whole] = await tokenizer.decode([ids]);
  if (!whole.startsWith(text)) return undefined;

  // Behind another token, since a decoder may strip the space from the first.
  const lead = (await tokenizer.encode("a", false)).ids;
  const [leadText] = await tokenizer.decode([lead]);
  const spell = async (runs: number[][]): Promise<string[]> =>
    (await tokenizer.decode(runs.map((run) => [...lead, ...run]))).map((spelt) =>
      spelt.slice(leadText.length),
    );
  const pieces = await spell(ids.map((id) => [id]));
  if (!whole.startsWith(pieces[0])) pieces[0] = pieces[0].replace(/^ /, "");

  // Tokens whose text depends on their neighbours' bytes are spelt together, by each of their beginnings.
  const joins = ids.map((id, index) => pieces[index].includes(BROKEN) || tokenizer.isByte(id));

  const tokens: Tokens = { ids: [], starts: [], ends: [] };
  let position = 0;
  for (let first = 0; first < ids.length && position < text.length;) {
    let end = first + 1;
    while (joins[first] && joins.at(end)) end++;
    const run = ids.slice(first, end);
    const beginnings =
      run.length === 1 ? [pieces[first]] : await spell(run.map((_, last) => run.slice(0, last + 1)));
    const spelt = beginnings[beginnings.length - 1];
    if (!whole.startsWith(spelt, position)) return undefined;

    let done = 0;
    for (const [index, beginning] of beginnings.entries()) {
      const start = done;
      done = Math.max(done, sharedLength(beginning, spelt));
      const unfinished =
        beginning === spelt.slice(0, done) ? 0 : (Array.from(spelt.slice(done, done + 2)).at(0)?.length ?? 0);
      tokens.ids.push(run[index]);
      tokens.starts.push(position + start);
      tokens.ends.push(position + done + unfinished);
    }
    position += spelt.length;
    first = end;
  }
  return tokens;
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}
