import type { Content } from "../content/model.js";
import { corrupt } from "../content/refusals.js";
import { wholePage } from "../html/whole-page.js";
import { kindOfBytes } from "../office/sniff.js";
import { htmlInArchive } from "../office/word-embedded.js";
import { decodeText } from "../text/decode.js";

export async function parse(bytes: Buffer): Promise<Content> {
  switch (kindOfBytes(bytes)) {
    case "compound":
      return (await import("../excel97/workbook.js")).readExcel97(bytes);
    case "office-xml":
      return (await import("../excel97/xml.js")).readExcelXml(decodeText(bytes).text);
    case "zip":
      return (await import("./xlsx.js")).parse(bytes);
    case "text": {
      const content = (await import("./csv.js")).parse(bytes);
      if (content.blocks.some(({ kind }) => kind === "table")) return content;
      throw corrupt("it is neither a workbook nor a table. If it is one column of text, rename it to .csv.");
    }
    case "archive":
      return wholePage(await htmlInArchive(bytes));
    case "page": {
      const { text } = decodeText(bytes);
      // A download that failed leaves a sign-in or error page under the file's name.
      if (/<table\b/i.test(text)) return wholePage(text);
      throw corrupt("it is a web page with no table in it. Download it again, or rename it to .html.");
    }
    case "rtf":
      throw corrupt("it holds no workbook. Rename it to .rtf.");
  }
}
