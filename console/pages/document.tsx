import type { ComponentChildren, VNode } from "preact";
import { useEffect } from "preact/hooks";
import { call } from "../base/api.js";
import { NONE } from "../base/format.js";
import { useAction, useLoad } from "../base/hooks.js";
import { t } from "../base/language.js";
import { currentQuery } from "../base/router.js";
import { may, mayWrite, useMe } from "../base/session.js";
import { term } from "../base/terms.js";
import { save } from "../components/download.js";
import { Badge, Facts, Heading } from "../components/layout.js";
import { Loaded, Problem } from "../components/states.js";
import { locate } from "../knowledge/highlight.js";
import { Keeping } from "../knowledge/keeping.js";
import { badgesOf, DATE_FIELDS, readDocument, regionName, type WholeDocument } from "../knowledge/library.js";
import { AddressLink, DocumentLink } from "../knowledge/links.js";
import { Reader } from "../knowledge/reader.js";

const FIELDS = ["region", "status", ...DATE_FIELDS] as const;

function Opened({ whole, onChange }: { whole: WholeDocument; onChange(): void }): VNode {
  const { document: record, tree, changes } = whole;
  const me = useMe();
  const { source: path, title, dates, validity, repealedBy, origin } = record;
  const { highlight = "", chunk, node } = currentQuery();
  const field = FIELDS.find((name) => name === highlight);
  const quotation = field ? (validity.evidence[field]?.quote ?? "") : highlight;
  useEffect(() => {
    (document.querySelector(".reader mark") ?? document.querySelector("mark"))?.scrollIntoView({ block: "center" });
  }, [highlight, chunk, node]);

  const values = { ...dates, region: regionName(record.region), status: term(validity.status ?? "") };
  const fact = (name: (typeof FIELDS)[number]): [string, ComponentChildren] => {
    const evidence = validity.evidence[name];
    const value = name === field ? <mark>{values[name] || NONE}</mark> : values[name];
    if (!value || !evidence) return [term(name), value];
    const confidence = t("confidence ", "置信度 ") + evidence.confidence.toFixed(2);
    return [
      term(name),
      <>
        <DocumentLink path={path} highlight={name}>
          {value}
        </DocumentLink>
        <small class={evidence.validated ? "" : "warn"}>{confidence}</small>
      </>,
    ];
  };
  const download = useAction();
  const saveOriginal = async (): Promise<void> =>
    save(
      path.split("/").at(-1) ?? "",
      new Blob([(await call("documents.original", { path })).slice()], { type: "application/octet-stream" }),
    );
  const isTitleCited = locate([title], quotation).size > 0 && quotation.length > title.length / 2;
  return (
    <>
      <Heading title={isTitleCited ? <mark>{title}</mark> : title} hint={path}>
        {may(me, "read-originals") && (
          <button type="button" disabled={download.isBusy} onClick={() => download.run(saveOriginal)}>
            {t("Download the original", "下载原件")}
          </button>
        )}
      </Heading>
      <Problem error={download.error} />
      <div class="split">
        <Reader tree={tree} changes={changes} title={title} quotation={quotation} chunk={chunk} node={node} />
        <aside class="card stack pinned">
          <div class="row">
            {badgesOf(record).map((code) => (
              <Badge key={code} code={code} />
            ))}
          </div>
          <Facts
            of={[
              [term("number"), validity.number],
              ...FIELDS.map(fact),
              [t("Repealed by", "废止依据"), repealedBy && <DocumentLink key="by" path={repealedBy} />],
              [t("Repeals", "废止文件"), validity.repeals.map((each) => each.title ?? each.number).join("; ")],
              [
                t("Source", "出处"),
                record.address ? <AddressLink key="address" address={record.address} /> : origin.address,
              ],
              [t("Trust", "来源类别"), term(record.trust)],
              [t("Version", "版本"), <code key="version">{record.version.slice(0, 12)}</code>],
            ]}
          />
          {validity.conflicts.map((conflict) => (
            <p key={conflict} class="notice warn">
              {conflict}
            </p>
          ))}
          {mayWrite(me, path) && <Keeping whole={whole} onChange={onChange} />}
        </aside>
      </div>
    </>
  );
}

export function DocumentPage(): VNode {
  const { path = "" } = currentQuery();
  const reading = useLoad(path, () => readDocument(path));
  return <Loaded from={reading}>{(whole) => <Opened key={path} whole={whole} onChange={reading.reload} />}</Loaded>;
}
