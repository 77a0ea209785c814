const DIGITS = ["0〇零", "1一壹", "2二两兩贰貳", "3三叁參叄", "4四肆", "5五伍", "6六陆陸", "7七柒", "8八捌", "9九玖"];
/** What typists and OCR put for 0 and 1. */
const LOOK_ALIKES = ["○◯OoΟО", "lI"];
const SMALL_SCALES: Record<string, number> = { 十: 10, 拾: 10, 廿: 20, 卅: 30, 百: 100, 佰: 100, 千: 1e3, 仟: 1e3 };
const LARGE_SCALES: Record<string, number> = { 万: 1e4, 萬: 1e4, 亿: 1e8, 億: 1e8 };
const AS_DIGIT = new Map(
  DIGITS.flatMap((forms, value) => [...forms, ...(LOOK_ALIKES[value] ?? "")].map((form) => [form, String(value)])),
);

/** One digit of a date, in any form, look-alikes included. */
export const DIGIT = `[${[...AS_DIGIT.keys()].join("")}]`;
/** One character of a month, a day or a count of them: a digit, 十, 廿, 百, or the 元 of 元月. */
export const NUMERAL = `[${[...AS_DIGIT.keys()].join("")}元十拾廿卅百佰]`;

const HAN_DIGIT = "〇零一二两兩三四五六七八九";
const FINANCIAL_DIGIT = "零壹贰貳叁參叄肆伍陆陸柒捌玖";
const ARABIC = String.raw`\d+(?:,\d{3}(?!\d))*(?:\.\d+)?`;

/** A number in characters, in running text. Financial digits need a scale, since 陆 and 伍 are words too. */
export const HAN_NUMBER =
  `(?:[${HAN_DIGIT}十廿卅][${HAN_DIGIT}十百千万萬亿億]{0,20}(?:[点點][${HAN_DIGIT}]+[万萬]?[亿億]?)?` +
  `|[${FINANCIAL_DIGIT}][拾佰仟万萬亿億][${FINANCIAL_DIGIT}拾佰仟万萬亿億]{0,20}|半|(?<=百分之)百)`;
/** A number in characters, in digits or in both, in running text: 两万五, 1,200, 3.5万, 1亿2000万. */
export const CHINESE_NUMBER = `(?:(?:${ARABIC} ?[百千]?[万萬亿億]{1,2}){1,2}(?:\\d{1,4}千?(?=[元块]))?|${ARABIC}|${HAN_NUMBER})`;

/** Reads 24, 二〇二四, 一百八十, 两万五, 3.5万, 1亿2000万, 三点五, 壹佰元整 and 半. NaN for what is no number. */
export function chineseNumber(text: string): number {
  const written = text.normalize("NFKC").replace(/[\s,]|(?<=.)[元圆圓]整?$/g, "");
  if (written === "半") return 0.5;
  if (written === "元") return 1;
  const inDigits = [...written.replace(/[点點]/, ".")].map((each) => AS_DIGIT.get(each) ?? each).join("");
  let [total, group, run, scale] = [0, 0, "", 1];
  for (const token of inDigits.match(/[\d.]+|./g) ?? ["?"]) {
    const [small, large] = [SMALL_SCALES[token], LARGE_SCALES[token]];
    if (small) group += (Number(run) || 1) * small;
    else if (large) {
      const count = group + Number(run);
      // 亿 multiplies the 万 before it, and 万 adds to the 亿 before it.
      total = total < large ? (total + count || 1) * large : total + count * large;
      group = 0;
    } else if (!/^\d*\.?\d+$/.test(token)) return Number.NaN;
    [run, scale] = small || large ? ["", small ?? large ?? 1] : [token, scale];
  }
  // A last lone digit counts in the next place down: 两万五 is 25,000, and 两万零五 is 20,005.
  const last = run.length === 1 && scale >= 100 ? (Number(run) * scale) / 10 : Number(run);
  return Number((total + group + last).toPrecision(15));
}

const SMALL = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
  seventeen eighteen nineteen`.split(/\s+/);
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const ENGLISH_SCALES = new Map(Object.entries({ thousand: 1e3, million: 1e6, billion: 1e9 }));
const ORDINALS = new Map(
  Object.entries({ first: "one", second: "two", third: "three", fifth: "five", eighth: "eight", ninth: "nine" }),
).set("twelfth", "twelve");

const CARDINAL = `(?:${[...TENS, ...SMALL.toReversed(), "hundred"].join("|")})`;
const WORD = `(?:${[...ORDINALS.keys(), ...TENS.map((ten) => ten.replace(/y$/, "ieth"))].join("|")}|${CARDINAL}(?:th)?)`;

/** A number below a thousand in lower-case words. Put `\b` around it. */
export const ENGLISH_CARDINAL = `${CARDINAL}(?:[ -]${CARDINAL}|(?<=hundred) and ${CARDINAL}){0,4}`;
/** A count or a rank below a thousand: 30, 30th, "a", "thirty", "twentieth". */
export const ENGLISH_NUMBER = `(?:\\d{1,3}(?:st|nd|rd|th)?|an?|${WORD}(?:[- ](?:and )?${WORD}){0,3})`;

/** Reads 30th, "a", "twentieth", "one hundred and eighty", "two and a half" and "1.5 million". NaN for what is no number. */
export function englishNumber(text: string): number {
  const words = text
    .toLowerCase()
    .replace(/,|(?<=\d)(?:st|nd|rd|th)\b|\ba (?=half)|(?<=half) an?\b|\band\b/g, "")
    .match(/[^\s-]+/g);
  let [total, group] = [0, 0];
  for (const written of words ?? ["?"]) {
    const word = ORDINALS.get(written) ?? written.replace(/ieth$/, "y").replace(/th$/, "");
    const scale = ENGLISH_SCALES.get(word);
    if (scale) [total, group] = [total + (group || 1) * scale, 0];
    else if (word === "hundred") group = (group || 1) * 100;
    else if (word === "half") group += 0.5;
    else if (word === "a" || word === "an") group += 1;
    else if (TENS.includes(word)) group += (TENS.indexOf(word) + 2) * 10;
    else group += SMALL.includes(word) ? SMALL.indexOf(word) : Number(word);
  }
  return Number((total + group).toPrecision(15));
}
