/** Raised and lowered marks. They stay with their number, as they are: 10³ is neither 10 nor 103. */
export const MARKS = "[⁰¹²³⁴-⁹⁺⁻₀-₉]";
const DIGITS = String.raw`\d[\d,]*(?:\.\d+)?${MARKS}*`;
const NUMBER = `(?:${DIGITS}|[一二两三四五六七八九十][零一二三四五六七八九十百千]*)`;

/** A sum of money or a percentage. */
export const AMOUNT = new RegExp(
  String.raw`${NUMBER} ?[万亿]?(?:元|[%％]|(?:million )?(?:yuan|percent)\b)|[¥$] ?${DIGITS}|百分之${NUMBER}`,
  "g",
);

const QUANTITY = new RegExp(
  `${NUMBER} ?(?:个?(?:工作日|月)|周?岁|[天倍分]|年(?![\\d度])|公里|平方米|(?:day|month|year)s?\\b)`,
);

export function amountsIn(text: string): string[] {
  return text.match(AMOUNT) ?? [];
}

export function hasQuantity(text: string): boolean {
  return QUANTITY.test(text.replace(/\d{4} ?年(?: ?\d{1,2} ?月)?/g, ""));
}
