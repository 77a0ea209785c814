/** Where text stands when it is off its line. */
export type Script = "raised" | "lowered";

const PLAIN = "0123456789+-−–=()abcdefghijklmnoprstuvwxyz";
const FORMS: Record<Script, string> = {
  raised: "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ",
  lowered: "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎",
};

/** Whether a text could be an exponent, an index or a note's mark, and is no word. */
export function isMark(text: string): boolean {
  return /^(?:[\d\s+\-−–=(),.，/*†‡]{1,12}|\(?[a-z]\)?|[a-z] ?[+\-−] ?\d)$/.test(text.trim());
}

/** Writes a mark in raised or lowered characters, which keeps 10² from being read as 102. Words stay as they are. */
export function scripted(text: string, script: Script | undefined): string {
  if (!script) return text;
  if (!isMark(text)) return text.replace(/^(?=[-.,]?\d)|(?<=\d)$/g, " ");
  return text.replace(/./g, (character) => FORMS[script].charAt(PLAIN.indexOf(character)) || character);
}

/** From a name such as `sup`, "super" or "subscript". */
export function scriptNamed(name: string | undefined): Script | undefined {
  return name?.startsWith("sup") ? "raised" : name?.startsWith("sub") ? "lowered" : undefined;
}
