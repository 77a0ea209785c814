import iconv from "iconv-lite";

const NAMES: Record<number, string> = {
  1200: "utf16le",
  10000: "macintosh",
  10002: "big5",
  10008: "gbk",
  20127: "ascii",
  20866: "koi8-r",
  51932: "euc-jp",
  51949: "euc-kr",
  54936: "gb18030",
  65001: "utf8",
};

/** The name of a Windows code page, such as 936 for GBK. An unknown one is taken for the Western one. */
export function encodingOf(codePage = 1252): string {
  const name = NAMES[codePage] ?? `cp${codePage}`;
  return iconv.encodingExists(name) ? name : "cp1252";
}

export function inCodePage(bytes: Uint8Array, codePage?: number): string {
  return iconv.decode(Buffer.from(bytes), encodingOf(codePage));
}
