import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Contract } from "../../client/types.js";
import type { ShownLink } from "../../contracts/api/documents.js";
import type { Tree } from "../../knowledge/tree/tree.js";
import { call } from "../base/api.js";
import { NONE } from "../base/format.js";
import { submitting, useLoad } from "../base/hooks.js";
import { t } from "../base/language.js";
import { term } from "../base/terms.js";
import { Problem } from "../components/states.js";
import { DATE_FIELDS, listDocuments, readDocument, regionName, type WholeDocument } from "./library.js";

type Correction = Pick<Contract<never, "knowledge.update">["input"], "dates" | "region" | "title" | "links" | "reason">;

interface Props {
  whole: WholeDocument;
  isBusy: boolean;
  correct(correction: Correction): void;
}

const OPTION_LENGTH_MAX = 70;
/** A longer list makes the browser slow, so it is narrowed by words first. */
const OPTIONS_MAX = 500;

function actionNames(): Record<ShownLink["action"], string> {
  return {
    amends: t("amends", "修改"),
    replaces: t("replaces", "替换"),
    repeals: t("repeals", "废止"),
    wrong: t("does not change", "并未修改"),
  };
}

function Saving({ isBusy }: { isBusy: boolean }): VNode {
  return (
    <>
      <label>
        {t("Reason", "原因")}
        <input name="reason" required maxLength={2000} />
      </label>
      <button type="submit" disabled={isBusy}>
        {t("Save", "保存")}
      </button>
    </>
  );
}

function FactsForm({ whole: { document }, isBusy, correct }: Props): VNode {
  const { dates, title } = document;
  const region = regionName(document.region);
  const save = submitting(({ reason, ...given }) => {
    const changed = DATE_FIELDS.filter((field) => (given[field] || null) !== dates[field]);
    const correction = {
      ...(changed.length > 0 && { dates: Object.fromEntries(changed.map((field) => [field, given[field] || null])) }),
      ...(given.title !== title && { title: given.title }),
      ...(given.region !== region && { region: given.region || null }),
    };
    if (Object.keys(correction).length > 0) correct({ ...correction, reason });
  });
  return (
    <form key={JSON.stringify([title, region, dates])} class="stack" onSubmit={save}>
      <label>
        {t("Title", "标题")}
        <input name="title" required maxLength={160} defaultValue={title} />
      </label>
      <label>
        {term("region")}
        <input
          name="region"
          maxLength={100}
          defaultValue={region}
          placeholder={t("Shenzhen, or 440300", "深圳，或 440300")}
        />
      </label>
      {DATE_FIELDS.map((field) => (
        <label key={field}>
          {term(field)}
          <input type="date" name={field} defaultValue={dates[field] ?? ""} />
        </label>
      ))}
      <Saving isBusy={isBusy} />
    </form>
  );
}

function ClausePicker(props: { name: string; label: string; tree?: Tree; isOptional: boolean }): VNode {
  const { name, label, tree, isOptional } = props;
  const [words, setWords] = useState("");
  const all = tree?.nodes ?? [];
  const nodes = all.filter(({ text }) => text.toLowerCase().includes(words.toLowerCase()));
  return (
    <>
      {all.length > OPTIONS_MAX && (
        <label>
          {t("Words in the clause", "条款中的文字")}
          <input type="search" value={words} onInput={(event) => setWords(event.currentTarget.value)} />
        </label>
      )}
      <label>
        {label}
        <select name={name} required={!isOptional}>
          <option value="">{isOptional ? t("Any", "任何条款") : t("Choose…", "请选择…")}</option>
          {nodes.slice(0, OPTIONS_MAX).map(({ id, text }) => (
            <option key={id} value={id}>
              {text.length > OPTION_LENGTH_MAX ? `${text.slice(0, OPTION_LENGTH_MAX)}…` : text}
            </option>
          ))}
        </select>
      </label>
    </>
  );
}

function LinkForm({ whole: { document, tree }, isBusy, correct }: Props): VNode {
  const [notice, setNotice] = useState("");
  const [action, setAction] = useState<ShownLink["action"]>("amends");
  const documents = useLoad("documents", () => listDocuments());
  const read = useLoad(notice, async () => (notice ? (await readDocument(notice)).tree : undefined));
  const isWrong = action === "wrong";
  const save = submitting(({ clause, noticeClause, from, reason }) => {
    const places = { clause: clause || undefined, noticeClause: noticeClause || undefined, from: from || undefined };
    correct({ links: [{ action, notice, ...places }], reason });
  });
  return (
    <form class="stack" onSubmit={save}>
      <Problem error={documents.error ?? read.error} />
      <label>
        {t("The other document", "另一份文档")}
        <select required value={notice} onChange={(event) => setNotice(event.currentTarget.value)}>
          <option value="">{t("Choose…", "请选择…")}</option>
          {documents.value
            ?.filter(({ source }) => source !== document.source)
            .map(({ source, title }) => (
              <option key={source} value={source}>{`${title} (${source})`}</option>
            ))}
        </select>
      </label>
      <ClausePicker
        key={notice}
        name="noticeClause"
        label={t("Its clause", "其条款")}
        tree={read.value}
        isOptional={isWrong}
      />
      <label>
        {t("What it does", "作用")}
        <select value={action} onChange={(event) => setAction(event.currentTarget.value as ShownLink["action"])}>
          {Object.entries(actionNames()).map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </select>
      </label>
      <ClausePicker
        name="clause"
        label={t("This document's clause", "本文档的条款")}
        tree={tree}
        isOptional={isWrong}
      />
      {!isWrong && (
        <label>
          {t("From (optional)", "起始日期（可不填）")}
          <input type="date" name="from" />
        </label>
      )}
      <Saving isBusy={isBusy} />
    </form>
  );
}

function describeLink({ notice, noticeClause, action, clause, from }: ShownLink): string {
  const words = [
    notice ?? t("A document that is gone or hidden", "已删除或不可见的文档"),
    noticeClause,
    actionNames()[action],
  ];
  return [...words, clause ?? t("this document", "本文档"), from && t(`from ${from}`, `${from} 起`)]
    .filter(Boolean)
    .join(" ");
}

/** What people have corrected, and the forms that correct more. */
export function Corrections(props: Props): VNode {
  const { whole, isBusy, correct } = props;
  const path = whole.document.source;
  const [isLinking, setLinking] = useState(false);
  const kept = useLoad(path, () => call("documents.keeping", { path }));
  useEffect(kept.reload, [whole]);
  const { corrections = {}, linkCorrections = [] } = kept.value?.keeping ?? {};
  const made = [
    ...Object.entries(corrections).map(([field, { value, ...stamp }]) => ({
      ...stamp,
      id: field,
      says: `${field === "title" ? t("Title", "标题") : term(field)}: ${(field === "region" ? regionName(value) : value) || NONE}`,
      drop: field === "title" || field === "region" ? { [field]: "as_read" } : { dates: { [field]: "as_read" } },
    })),
    ...linkCorrections.map((link) => ({
      ...link,
      says: describeLink(link),
      drop: { links: [{ action: "as_read" as const, id: link.id }] },
    })),
  ];
  return (
    <>
      <Problem error={kept.error} />
      {made.map(({ id, says, by, on, reason, drop }) => (
        <div key={id} class="notice stack correction">
          <span>{says}</span>
          <small>{[t(`Corrected by ${by} on ${on}`, `${by} 于 ${on} 更正`), reason].filter(Boolean).join(": ")}</small>
          <button
            type="button"
            disabled={isBusy}
            aria-label={`${t("Drop", "撤销")}: ${says}`}
            onClick={() => correct(drop)}
          >
            {t("Drop", "撤销")}
          </button>
        </div>
      ))}
      <details>
        <summary>{t("Correct the dates, title or region", "更正日期、标题或地区")}</summary>
        <FactsForm {...props} />
      </details>
      <details onToggle={(event) => setLinking(event.currentTarget.open)}>
        <summary>{t("Correct an amendment", "更正修改关系")}</summary>
        {isLinking && <LinkForm {...props} />}
      </details>
    </>
  );
}
