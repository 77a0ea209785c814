/** Raise a version whenever the same file would be read differently. Stored documents are then read again. */
export const PARSER_VERSIONS = {
  markdown: "2.0.0",
  text: "2.0.0",
  html: "2.0.0",
  pdf: "2.0.0",
  docx: "2.0.0",
  xlsx: "2.0.0",
  csv: "2.0.0",
} as const;
