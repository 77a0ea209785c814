import type { ComponentChildren, VNode } from "preact";
import type { Answer, CitationRole } from "../../contracts/knowledge/answer.js";
import { NOTICES, nameOf } from "../../knowledge/answer/notices.js";
import { isRecord } from "../base/format.js";
import { t } from "../base/language.js";
import type { Tone } from "../base/terms.js";
import { Badge, Table } from "../components/layout.js";
import { AddressLink, DocumentLink, placeOf } from "./links.js";
import { cellsIn } from "./passage.js";
import { type Cited, type Quotation, quotationsOf } from "./quotations.js";

type CitedAnswer = Pick<Answer, "answer"> & Partial<Omit<Answer, "citations">> & { citations: Cited[] };

/** `isRule` is false for words that do not hold today, whatever the standing of their document. */
const ROLES: Record<CitationRole | "coming", { en: string; zh: string; tone: Tone; isRule: boolean }> = {
  amendment: { en: "Amendment", zh: "修改", tone: "busy", isRule: true },
  amended: { en: "Since amended", zh: "已修改", tone: "warn", isRule: false },
  repealed: { en: "Since repealed", zh: "已废止", tone: "bad", isRule: false },
  coming: { en: "Coming change", zh: "即将修改", tone: "warn", isRule: false },
  exception: { en: "Exception", zh: "例外", tone: "busy", isRule: true },
  reference: { en: "Referred to", zh: "所引条款", tone: "plain", isRule: true },
};

export function isAnswer(value: unknown): value is CitedAnswer {
  if (!isRecord(value) || typeof value.answer !== "string" || !Array.isArray(value.citations)) return false;
  return value.citations.every((cited) => isRecord(cited) && typeof cited.source === "string");
}

function linkTo({ source, quote, chunkId, nodes }: Cited, label: string): VNode {
  return (
    <DocumentLink path={source} highlight={quote} chunk={chunkId} node={nodes?.[0]}>
      {label}
    </DocumentLink>
  );
}

function Rows({ header, rows }: { header: string; rows: string }): VNode {
  return (
    <Table head={cellsIn(header)}>
      {rows.split("\n").map((row, at) => (
        <tr key={at}>
          {cellsIn(row).map((cell, column) => (
            <td key={column}>{cell}</td>
          ))}
        </tr>
      ))}
    </Table>
  );
}

function Quoted({ cited, before, after, number }: Quotation & { number: number }): VNode {
  const { role, heading, header, quote = "" } = cited;
  const mark = (
    <>
      {linkTo(cited, `[${number}]`)} {after && <small>{after}</small>}
    </>
  );
  return (
    <blockquote class={`quotation ${(role && ROLES[role]?.tone) ?? "plain"}`}>
      {before && <p class="text role">{before}</p>}
      {heading && <h3>{heading}</h3>}
      {header && <Rows header={header} rows={quote} />}
      <p class="text">
        {!header && `${quote} `}
        {mark}
      </p>
    </blockquote>
  );
}

function Prose({ answer, citations }: CitedAnswer): VNode {
  const parts = answer.split(/(\[\d+\])/).map((part, at): ComponentChildren => {
    const cited = at % 2 === 1 && citations[Number(part.slice(1, -1)) - 1];
    return cited ? linkTo(cited, part) : part;
  });
  return <p class="text">{parts}</p>;
}

function Source({ cited }: { cited: Cited }): VNode {
  const { source, title, standing, headingPath = [], locator } = cited;
  const role = cited.role && ROLES[cited.role];
  const headings = headingPath
    .filter((heading) => ![title, locator?.sheet, locator?.attachment].includes(heading))
    .join(" › ");
  return (
    <li>
      {linkTo(cited, title ?? source)} {role && <span class={`badge ${role.tone}`}>{t(role.en, role.zh)}</span>}{" "}
      {standing && role?.isRule !== false && <Badge code={standing} />}
      <small>{[source, headings, placeOf(locator)].filter(Boolean).join(" · ")}</small>
      {typeof cited.address === "string" && (
        <small>
          <AddressLink address={cited.address} />
        </small>
      )}
    </li>
  );
}

/** The notice, less its list of the closest documents, which are shown as links. */
function noticeOf({ notice, conflict, closest = [] }: CitedAnswer): string {
  const lists = (["en", "zh"] as const).map((language) =>
    NOTICES.closest[language](closest.map((document) => nameOf(document, language))),
  );
  const rest = lists.reduce((text, list) => text.replace(list, ""), notice ?? "").trim();
  return rest || (conflict ? t(NOTICES.conflict.en, NOTICES.conflict.zh) : "");
}

/** Plain text, never Markdown: it quotes documents word for word. */
export function AnswerText({ answer }: { answer: CitedAnswer }): VNode {
  const { citations, conflict, closest = [] } = answer;
  const quotations = answer.prose ? undefined : quotationsOf(answer.answer, citations);
  const notice = noticeOf(answer);
  return (
    <div class="stack">
      {conflict && <p class="notice warn">{notice}</p>}
      {quotations?.map((each, at) => <Quoted key={at} {...each} number={at + 1} />) ?? <Prose {...answer} />}
      {notice && !conflict && <p class="notice">{notice}</p>}
      {answer.pinnedAnswers?.map(({ source, author }) => (
        <small key={source}>{t(`A pinned answer, by ${author}.`, `由 ${author} 指定的答案。`)}</small>
      ))}
      {citations.length > 0 && (
        <ol class="citations">
          {citations.map((cited, at) => (
            <Source key={at} cited={cited} />
          ))}
        </ol>
      )}
      {closest.length > 0 && (
        <div>
          <b>{t("Closest documents", "最接近的文档")}</b>
          <ul class="closest">
            {closest.map((document) => (
              <Source key={document.source} cited={document} />
            ))}
          </ul>
        </div>
      )}
    </div>
  );
}
