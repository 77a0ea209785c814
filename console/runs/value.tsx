import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Confidence } from "../../contracts/values/primitives.js";
import { isRecord } from "../base/format.js";
import { t } from "../base/language.js";
import { Facts } from "../components/layout.js";
import { Markdown } from "../components/markdown.js";
import { AnswerText, isAnswer } from "../knowledge/answer.js";
import { DocumentLink } from "../knowledge/links.js";

const FIELDS_MAX = 40;
const DEPTH_MAX = 3;
const INLINE_MAX = 40;
const UNFOLDED_MAX = 3;

export function hasMarkdown(value: unknown): value is { markdown: string } {
  return isRecord(value) && typeof value.markdown === "string";
}

function Json({ value }: { value: unknown }): VNode {
  return <pre>{JSON.stringify(value, null, 2)}</pre>;
}

function fieldOf(name: string, value: unknown, depth: number): VNode {
  if (name === "source" && typeof value === "string" && value.startsWith("/")) return <DocumentLink path={value} />;
  if (typeof value === "string") return <span class="text">{value}</span>;
  const brief = JSON.stringify(value);
  if (brief.length <= INLINE_MAX) return <code>{brief}</code>;
  const parts = Array.isArray(value) ? value : [value];
  if (depth === DEPTH_MAX || parts.length > FIELDS_MAX) return <Json value={value} />;
  const nested = (
    <div class="nested">
      {parts.map((part, at) => (
        <div key={at}>
          {fieldsOf(part, depth + 1) ??
            (typeof part === "string" ? <span class="text">{part}</span> : <Json value={part} />)}
        </div>
      ))}
    </div>
  );
  if (parts.length <= UNFOLDED_MAX) return nested;
  return (
    <details>
      <summary>{t(`${parts.length} items`, `${parts.length} 项`)}</summary>
      {nested}
    </details>
  );
}

function fieldsOf(value: unknown, depth: number): VNode | undefined {
  const fields = isRecord(value) ? Object.entries(value) : [];
  if (fields.length === 0 || fields.length > FIELDS_MAX) return undefined;
  return <Facts of={fields.map(([name, field]) => [name, fieldOf(name, field, depth)])} />;
}

function readable(value: unknown): VNode | undefined {
  if (isAnswer(value)) return <AnswerText answer={value} />;
  if (hasMarkdown(value)) return <Markdown text={value.markdown} />;
  return fieldsOf(value, 1);
}

/** An input or an output, as a person reads it or as JSON. */
export function Value({ title, value }: { title: string; value: unknown }): VNode | null {
  const [isRaw, setRaw] = useState(false);
  if (value === undefined) return null;
  const view = readable(value);
  return (
    <div class="value">
      <div class="row spread">
        <h3>{title}</h3>
        {view && (
          <button type="button" class="quiet" aria-pressed={isRaw} onClick={() => setRaw(!isRaw)}>
            JSON
          </button>
        )}
      </div>
      {view && !isRaw ? view : <Json value={value} />}
    </div>
  );
}

export function ConfidenceMeter({ of: { value, breakdown = {} } }: { of: Confidence }): VNode {
  const parts = Object.entries(breakdown).map(([name, part]) => `${name} ${part.toFixed(2)}`);
  return (
    <>
      <progress value={value} aria-label={t("Confidence", "置信度")} /> {value.toFixed(2)}
      {parts.length > 0 && <small>{parts.join(" · ")}</small>}
    </>
  );
}
