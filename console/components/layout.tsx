import type { ComponentChildren, VNode } from "preact";
import { t } from "../base/language.js";
import { term, toneOf } from "../base/terms.js";

export function Heading(props: {
  title: ComponentChildren;
  hint?: ComponentChildren;
  children?: ComponentChildren;
}): VNode {
  return (
    <div class="heading">
      <div>
        <h1>{props.title}</h1>
        {props.hint && <p class="muted">{props.hint}</p>}
      </div>
      <div class="row">{props.children}</div>
    </div>
  );
}

export function Badge({ code }: { code: string }): VNode {
  // As a field, the same word names a date.
  if (code === "amended") return <span class="badge warn">{t("Amended", "已修改")}</span>;
  return <span class={`badge ${toneOf(code)}`}>{term(code)}</span>;
}

/** Leaves out the facts that have no value. */
export function Facts({ of }: { of: Array<[string, ComponentChildren]> }): VNode {
  return (
    <dl class="facts">
      {of
        .filter(([, value]) => value || value === 0)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function Table({
  kind,
  head,
  children,
}: {
  kind?: string;
  head: ComponentChildren[];
  children: ComponentChildren;
}): VNode {
  return (
    <div class="scroll">
      <table class={kind}>
        <thead>
          <tr>
            {head.map((name, column) => (
              <th key={column} scope="col">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

export function Options<Value extends string | number>(props: {
  of: readonly Value[];
  say(value: Value): string;
}): VNode[] {
  return props.of.map((value) => (
    <option key={value} value={value}>
      {props.say(value)}
    </option>
  ));
}
