/** 1,234 could be either side of a thousand; 0,5 shows that commas are decimal. */
const DECIMAL_COMMA = /^[-−]?(0,\d+|\d+,(?!\d{3}$)\d+)$/;

const BOOLEAN = /^(true|false)$/i;

/** A column is boolean or numeric only if all of it is, so that "12" stays text beside "007". */
export class Column {
  /** Undefined from the first cell that can only be text. */
  #spellings: Set<string> | undefined = new Set();
  #hasDecimalComma = false;

  add(cell: string): void {
    const spelling = spellingOf(cell);
    if (spelling === "") return;
    this.#hasDecimalComma ||= DECIMAL_COMMA.test(spelling);
    if (!this.#spellings) return;
    if (BOOLEAN.test(spelling) || isNumeral(withPoint(spelling))) this.#spellings.add(spelling);
    else this.#spellings = undefined;
  }

  /** Between commas a quoted "1,2" is usually a list, unless its column would otherwise be one of numbers. */
  showsDecimalCommas(separator: string): boolean {
    return this.#hasDecimalComma && (separator !== "," || this.#isNumeric(true));
  }

  /** What gives each cell's value, once all have been added. */
  reader(separator: string): (cell: string) => unknown {
    const spellings = [...(this.#spellings ?? [])];
    if (spellings.length === 0) return (cell) => cell;
    const unlessEmpty = (read: (spelling: string) => unknown) => (cell: string) =>
      cell.trim() === "" ? null : read(spellingOf(cell));
    if (spellings.every((spelling) => BOOLEAN.test(spelling)))
      return unlessEmpty((spelling) => spelling.toLowerCase() === "true");
    return this.#isNumeric(separator !== "," && this.#hasDecimalComma)
      ? unlessEmpty((spelling) => Number(withPoint(spelling)))
      : (cell) => cell;
  }

  #isNumeric(decimalComma: boolean): boolean {
    if (!this.#spellings) return false;
    const numerals = Array.from(this.#spellings, (spelling) =>
      decimalComma ? withPoint(spelling) : spelling,
    );
    return numerals.every(isNumeral) && staysDistinct(numerals);
  }
}

function spellingOf(cell: string): string {
  return cell.trim().replace(/^−/, "-");
}

function withPoint(spelling: string): string {
  return spelling.replace(",", ".");
}

function isNumeral(cell: string): boolean {
  const isJson = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i.test(cell);
  return isJson && Math.abs(Number(cell)) <= Number.MAX_SAFE_INTEGER;
}

/** Sections 1.1 and 1.10 are two classes; 1 and 1.0 are one. */
function staysDistinct(numerals: string[]): boolean {
  const spellings = new Set(numerals.map((cell) => cell.replace(/\.0+$/, "")));
  return new Set(numerals.map(Number)).size === spellings.size;
}
