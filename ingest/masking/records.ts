/** Whose record a text is part of, as the labels of its fields show. */
export type Subject = "person" | "message" | "thing";

export interface Surroundings {
  /** It is part of a person's record, where a bare "Name" or "Address" is that person's. */
  isOfPerson?: boolean;
  /** Whose record the labels around it suggest. That is enough to judge a "Name", and too little for an "Address". */
  subject?: Subject;
}

/** For how many lines or rows a label speaks of its neighbours. */
export const RECORD_LINES = 6;

/** A whole label, before its colon or alone in its cell. */
function fieldOf(chinese: string, english: string): RegExp {
  return new RegExp(`(?:${chinese}|(?<![a-z])(?:${english}))[ *_.]{0,3}(?::|$)`, "i");
}

const OF_PERSON = fieldOf(
  "性别|民族|籍贯|出生(?:日期|年月日?)?|工号|学号|身[份分]证字?号?码?",
  "(?:date|place) of birth|birth ?(?:date|day)|dob|gender|sex|nationality|marital status|occupation|job title|" +
    "(?:employee|staff|payroll|student|patient) (?:id|no|number)|(?:hire|joining) date|line manager|next of kin|" +
    "emergency contact|home address|mobile|ssn|passport(?: no| number)?",
);
const OF_MESSAGE = fieldOf("主题|抄送", "subject|cc");
const OF_THING = fieldOf(
  "版本号?|型号|规格|单价|品牌|厂商|供应商|许可证|默认值",
  "version|licen[cs]e|vendor|supplier|manufacturer|publisher|brand|model|sku|price|quantity|default(?: value)?|" +
    "repository|homepage|port|(?:part|serial) (?:no|number)",
);

/** A person comes first, since a person's record may give a laptop's model, and no thing has a gender. */
const SUBJECTS = [
  ["person", OF_PERSON],
  ["message", OF_MESSAGE],
  ["thing", OF_THING],
] as const;

/** What the fields in these folded lines or cells belong to. */
export function subjectOf(texts: string[]): Subject | undefined {
  const fields = texts.filter((text) => text.length <= 24 || text.includes(":"));
  return SUBJECTS.find(([, labels]) => fields.some((text) => labels.test(text)))?.[0];
}

/** For each line, the subject that it or the lines near it show. Null is a line that no record crosses. */
export function spreadSubjects(own: Array<Subject | undefined | null>): Array<Subject | undefined> {
  const spread = own.map((subject) => subject ?? undefined);
  for (const [at, subject] of own.entries()) {
    for (const step of subject ? [-1, 1] : []) {
      for (let to = at + step; Math.abs(to - at) <= RECORD_LINES && to in own && own[to] !== null; to += step) {
        if (own[to]) break;
        if (spread[to] !== "person") spread[to] = subject ?? undefined;
      }
    }
  }
  return spread;
}
