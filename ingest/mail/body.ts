import type { Content } from "../content/model.js";
import { wholePage } from "../html/whole-page.js";
import { plainBlocks } from "../plain/blocks.js";

/** HTML comes first, since its plain twin shows struck text as live and loses the tables. */
export function bodyOf(html: string | undefined, text = ""): Content {
  return html?.trim() ? wholePage(html) : { blocks: plainBlocks(text.replace(/\r\n?/g, "\n")) };
}
