import { type Document, isSeq, Scalar, visit, type YAMLError } from "yaml";

export interface YamlMistake {
  offset: number;
  message: string;
}

/** What a Chinese keyboard or a web page leaves where YAML wants plain punctuation. */
const LINE_MISTAKES: Array<[RegExp, string]> = [
  [/^```\w*$(?=[\s\S]*^```)/gm, "This is a Markdown code fence. Remove it, and the one at the end."],
  [
    /^ *[\u00a0\u3000][ \u00a0\u3000]*[^\s#]/gm,
    "This line is indented with a no-break or full-width space. Use plain spaces.",
  ],
  [/^[ -]*[\w.-]+：/gm, 'This key ends in a full-width colon. Use ": ".'],
  [/^[ -]*[\w.-]+:[\u00a0\u3000]/gm, "This colon is followed by a no-break or full-width space. Use a plain space."],
];

function syntaxMistake({ code, message, pos: [offset] }: YAMLError): YamlMistake {
  const isClear = code === "DUPLICATE_KEY" || code === "BAD_INDENT";
  return {
    offset,
    message: isClear ? message : `${message}. Text that holds "\${", ": " or a leading "*" needs quotes.`,
  };
}

/** Syntax errors, and text that parses but not as its author meant. */
export function mistakesIn(text: string, documents: Document.Parsed[]): YamlMistake[] {
  const mistakes: YamlMistake[] = [];
  const note = (offset: number, message: string): void => void mistakes.push({ offset, message });
  const prose: Array<[number, number]> = [];
  for (const document of documents) {
    // "!input.x" is a tag to YAML, which would drop the text.
    for (const { code, pos } of document.warnings)
      if (code === "TAG_RESOLVE_FAILED") note(pos[0], 'Text that starts with "!" needs quotes.');
    visit(document, {
      Alias(_key, alias) {
        if (!alias.resolve(document)) note(alias.range?.[0] ?? 0, 'Text that starts with "*" needs quotes.');
      },
      Scalar(_key, { type, source = "", range }, path) {
        const [offset = 0, end = 0] = range ?? [];
        const parent = path.at(-1);
        if (type !== Scalar.PLAIN) prose.push([offset, end]);
        else if (/^[“‘].*[”’]$/.test(source))
          note(offset, `${source} has curly quotes. Use straight ones, around them if they are meant.`);
        else if (isSeq(parent) && parent.flow && /[，、]/.test(source))
          note(offset, `${source} is one entry, as its comma is full-width. Use ", ", or quote it.`);
      },
    });
  }
  for (const [pattern, message] of LINE_MISTAKES) {
    for (const { index: offset } of text.matchAll(pattern))
      if (!prose.some(([start, end]) => start < offset && offset < end)) note(offset, message);
  }
  // One mistake often causes several syntax errors, which would only mislead.
  const [fault] = documents.flatMap(({ errors }) => errors);
  const tab = fault && /^ *\t[ \t]*[^\s#]/m.exec(text);
  if (tab) note(tab.index, "Tabs cannot indent YAML. Use spaces.");
  return mistakes.length === 0 && fault
    ? [syntaxMistake(fault)]
    : mistakes.sort((first, second) => first.offset - second.offset);
}

/** Keeps 00123, +8613800000000 and 19-digit ids as they were typed. As numbers they would name someone else. */
export function keepIdentifiers(document: Document.Parsed): Document.Parsed {
  visit(document, {
    Scalar(_key, scalar) {
      const { value, source = "" } = scalar;
      const isAltered = /^(0\d+|\+\d{7,})$/.test(source) || (/^\d+$/.test(source) && !Number.isSafeInteger(value));
      if (typeof value === "number" && isAltered) scalar.value = source;
    },
  });
  return document;
}
