/** 1,234 could be either side of a thousand; 0,5 shows that commas are decimal. */
const DECIMAL_COMMA = /^[-−]?(0,\d+|\d+,(?!\d{3}$)\d+)$/;

/**
 * A column is boolean or numeric only if all of it is, so that "12" stays text beside "007". It takes all the cells
 * twice, by `add` and then by `compare`, so that it need not hold them.
 */
export class Column {
  #isBoolean = true;
  /** With a comma as a point. */
  #isNumeric = true;
  #hasComma = false;
  #hasDecimalComma = false;
  #isEmpty = true;
  /** The numbers that are not written in the shortest way. */
  readonly #unusual = new Map<number, string>();

  add(cell: string): void {
    const spelling = spellingOf(cell);
    if (spelling === "") return;
    this.#isEmpty = false;
    this.#hasComma ||= spelling.includes(",");
    this.#hasDecimalComma ||= DECIMAL_COMMA.test(spelling);
    this.#isBoolean &&= /^(true|false)$/i.test(spelling);
    this.#isNumeric &&= isNumeral(spelling.replace(",", "."));
    if (!this.#isNumeric) return;
    const numeral = numeralOf(cell);
    if (numeral !== String(Number(numeral))) this.#unusual.set(Number(numeral), numeral);
  }

  /** Sections 1.1 and 1.10 are two classes; 1 and 1.0 are one. */
  compare(cell: string): void {
    if (!this.#isNumeric || this.#unusual.size === 0 || cell.trim() === "") return;
    const numeral = numeralOf(cell);
    this.#isNumeric = (this.#unusual.get(Number(numeral)) ?? numeral) === numeral;
  }

  /** Between commas a quoted "1,2" is usually a list, unless its column would otherwise be one of numbers. */
  showsDecimalCommas(separator: string): boolean {
    return this.#hasDecimalComma && (separator !== "," || this.#isNumeric);
  }

  read(cell: string, separator: string): unknown {
    const isNumeric = this.#isNumeric && (!this.#hasComma || (this.#hasDecimalComma && separator !== ","));
    if (this.#isEmpty || !(this.#isBoolean || isNumeric)) return cell;
    if (cell.trim() === "") return null;
    return this.#isBoolean ? cell.trim().toLowerCase() === "true" : Number(numeralOf(cell));
  }
}

function spellingOf(cell: string): string {
  return cell.trim().replace(/^−/, "-");
}

function numeralOf(cell: string): string {
  return spellingOf(cell).replace(",", ".").replace(/\.0+$/, "");
}

function isNumeral(cell: string): boolean {
  const isJson = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i.test(cell);
  return isJson && Math.abs(Number(cell)) <= Number.MAX_SAFE_INTEGER;
}
