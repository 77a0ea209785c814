import { type AnyNode, type Document, DomHandler, type Element, hasChildren, isTag } from "domhandler";
import { Parser } from "htmlparser2";
import { tooLarge } from "../content/refusals.js";

const DEPTH_MAX = 1000;

class ShallowHandler extends DomHandler {
  override onopentag(name: string, attributes: Record<string, string>): void {
    if (this.tagStack.length > DEPTH_MAX) throw tooLarge(`its markup nests over ${DEPTH_MAX} levels deep.`);
    super.onopentag(name, attributes);
  }
}

export function parseMarkup(markup: string, { xmlMode = false } = {}): Document {
  const handler = new ShallowHandler(undefined, { xmlMode, withStartIndices: true, withEndIndices: true });
  new Parser(handler, { xmlMode, recognizeSelfClosing: true }).end(markup);
  return handler.root;
}

/** Every node below this one, in document order. */
export function descendants(root: AnyNode): AnyNode[] {
  const found: AnyNode[] = [];
  const visit = (node: AnyNode): void => {
    for (const child of hasChildren(node) ? node.children : []) {
      found.push(child);
      visit(child);
    }
  };
  visit(root);
  return found;
}

export function elementsOf(root: AnyNode): Element[] {
  return descendants(root).filter(isTag);
}
