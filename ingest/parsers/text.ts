import type { Content } from "../content/model.js";
import { plainBlocks } from "../plain/blocks.js";
import { decodeText } from "../text/decode.js";
import { readFrontMatter } from "../text/front-matter.js";

export function parse(bytes: Buffer): Content {
  const { text, warnings } = decodeText(bytes);
  const { body, stated } = readFrontMatter(text);
  return { ...stated, blocks: plainBlocks(body), warnings };
}
