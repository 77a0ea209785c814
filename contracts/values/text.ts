/** Folds width and other variant forms, as NFKC does, but keeps a mark apart from its number: 450² is not 4502. */
export function foldForms(text: string): string {
  return text.replace(/(?<=[\d０-９])(?=[⁰¹²³⁴-⁹₀-₉ᵏᵐᵇ])|(?<=[⁰¹²³⁴-⁹₀-₉])(?=[\d０-９])/g, " ").normalize("NFKC");
}

/** The same for questions that differ only in case, width, spacing and the marks that part or end a sentence. */
export function questionKey(question: string): string {
  return foldForms(question)
    .toLowerCase()
    .replace(/[?!'’"“”。、;]|[.,:](?!\d)/g, "")
    .replace(/\s+/g, " ")
    .replace(/ (?=\p{sc=Han})|(?<=\p{sc=Han}) /gu, "")
    .trim();
}
