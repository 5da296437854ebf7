/** The most that is read of each thing, well above real use. docs/records.md and docs/models.md state them. */
export const LARGEST = {
  /** Characters of one record, with its embedded images. */
  record: 64_000_000,
  /** Characters of a question or a response: about a million tokens. */
  text: 4_000_000,
  /** Levels of lists and objects within a record. */
  nesting: 100,
  /** Bytes of a text file that is read whole, such as a tokenizer. A string can hold little more. */
  textFile: 500_000_000,
  /** Bytes. This is the format's own limit. */
  safetensorsHeader: 100_000_000,
  /** Any width or count in a checkpoint's config. The largest vocabularies have 262,144 tokens. */
  dimension: 10_000_000,
  /** Bytes. NumPy writes 128. */
  npyHeader: 65_535,
  /** Bytes. */
  imageFile: 200_000_000,
  pixels: 100_000_000,
} as const;
