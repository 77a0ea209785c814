/** Folds width and other variant forms, as NFKC does, but keeps a mark apart from its number: 450² is not 4502. */
export function foldForms(text: string): string {
  return text.replace(/(?<=[\d０-９])(?=[⁰¹²³⁴-⁹₀-₉ᵏᵐᵇ])|(?<=[⁰¹²³⁴-⁹₀-₉])(?=[\d０-９])/g, " ").normalize("NFKC");
}
