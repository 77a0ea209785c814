import MarkdownIt from "markdown-it";
import type { Content } from "../content/model.js";
import { tooLarge } from "../content/refusals.js";
import { unreadWarnings } from "../content/unread.js";
import { htmlToBlocks } from "../html/blocks.js";
import { renderHtml } from "../html/unread-parts.js";
import { decodeText } from "../text/decode.js";
import { readFrontMatter } from "../text/front-matter.js";

const NESTING_MAX = 100;
const REAL_TAG =
  /^<(!--|\/?(a|abbr|b|big|br|center|code|del|details|div|em|font|i|img|ins|kbd|li|mark|ol|p|s|small|span|strike|strong|sub|summary|sup|table|t[dhr]|time|u|ul)[\s/>])/i;

// Indented code is off, since Chinese writers indent ordinary paragraphs.
const markdown = new MarkdownIt({ html: true, breaks: true }).disable("code");

export function parse(bytes: Buffer): Content {
  const { text, warnings } = decodeText(bytes);
  const { body, stated } = readFrontMatter(text);
  // Chinese input methods leave out the space after #, or make it a wide one.
  const tokens = markdown.parse(body.replace(/^(#{1,6})(?:[\u3000\u00a0]|(?=\p{Script=Han}))/gmu, "$1 "), {});
  for (const token of tokens) {
    // The library would leave out anything deeper without a word.
    if (token.level >= NESTING_MAX - 1) throw tooLarge(`its lists or quotes nest ${NESTING_MAX / 2} levels deep.`);
    const line = (token.map?.[0] ?? 0) + 1;
    if (token.type === "fence" || token.type === "html_block") {
      const isCode = token.type === "fence";
      const content = isCode ? `<pre>${markdown.utils.escapeHtml(token.content)}</pre>` : token.content;
      token.content = `<p data-source-line="${isCode ? line + 1 : line}"></p>${content}`;
      token.type = "html_block";
    } else if (token.map && token.nesting === 1) token.attrSet("data-source-line", String(line));
    for (const child of token.children ?? []) {
      // A placeholder such as <order number> is text, and CommonMark does not close **注意：** before a letter.
      if (child.type === "html_inline" && !REAL_TAG.test(child.content)) child.type = "text";
      else if (child.type === "text") child.content = child.content.replace(/(?<![*\d])\*\*([^*]+)\*\*(?!\*)/g, "$1");
    }
  }
  const { page, unread } = renderHtml(markdown.renderer.render(tokens, markdown.options, {}));
  warnings.push(...unreadWarnings(unread));
  return { ...stated, blocks: htmlToBlocks(page, { markdown: true }), warnings };
}
