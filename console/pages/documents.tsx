import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { DocumentState } from "../../contracts/knowledge/catalog.js";
import type { DocumentRecord } from "../../contracts/knowledge/records.js";
import { type Cell, rowsOf } from "../base/csv.js";
import { NONE } from "../base/format.js";
import { useLoad } from "../base/hooks.js";
import { t } from "../base/language.js";
import { changeQuery, currentQuery } from "../base/router.js";
import { mayCall, useMe } from "../base/session.js";
import { term } from "../base/terms.js";
import { CsvButton } from "../components/download.js";
import { Badge, Heading, Options, Table } from "../components/layout.js";
import { Empty, Loaded } from "../components/states.js";
import { badgesOf, listDocuments, regionName } from "../knowledge/library.js";
import { DocumentLink } from "../knowledge/links.js";
import { Uploader } from "../knowledge/uploader.js";

const STATES: DocumentState[] = ["active", "awaiting_confirmation", "deprecated", "quarantined"];
const PAGE = 200;

function Shelf({ documents }: { documents: DocumentRecord[] }): VNode {
  const { status = "" } = currentQuery();
  const [search, setSearch] = useState("");
  const [count, setCount] = useState(PAGE);
  const fold = (text: string): string => text.normalize("NFKC").toLowerCase();
  const found = documents.filter((each) => {
    const known = fold([each.title, each.source, regionName(each.region), each.validity.number].join(" "));
    return (
      fold(search)
        .split(/\s+/)
        .every((word) => known.includes(word)) &&
      (!status || badgesOf(each).includes(status))
    );
  });
  const records = found.map((each) => ({ ...each, ...each.dates, path: each.source }));
  const rows = (): Cell[][] =>
    rowsOf(records, ["path", "title", "region", "state", "standing", "effective", "lastValidDay"]);
  return (
    <>
      <div class="fields">
        <label class="grow">
          {t("Search", "搜索")}
          <input
            type="search"
            placeholder={t("Title, path, region or number", "标题、路径、地区或文号")}
            onInput={(event) => setSearch(event.currentTarget.value)}
          />
        </label>
        <label>
          {term("status")}
          <select value={status} onChange={(event) => changeQuery({ status: event.currentTarget.value })}>
            <option value="">{t("Any", "全部")}</option>
            <Options of={[...new Set([...documents.flatMap(badgesOf), status])].filter(Boolean)} say={term} />
          </select>
        </label>
        <CsvButton name="documents" rows={rows} />
      </div>
      {found.length === 0 ? (
        <Empty title={t("No document matches", "没有符合条件的文档")} />
      ) : (
        <Table
          head={[
            t(`Document (${found.length})`, `文档（${found.length}）`),
            ...["status", "region", "effective", "lastValidDay"].map(term),
          ]}
        >
          {found.slice(0, count).map((each) => (
            <tr key={each.source}>
              <td class="wide">
                <DocumentLink path={each.source}>{each.title}</DocumentLink>
                <small>{each.source}</small>
              </td>
              <td>
                <div class="row">
                  {badgesOf(each).map((code) => (
                    <Badge key={code} code={code} />
                  ))}
                  {each.validity.conflicts.length > 0 && (
                    <span class="badge warn" title={each.validity.conflicts.join("\n")}>
                      {t("Dates in doubt", "日期存疑")}
                    </span>
                  )}
                </div>
              </td>
              <td class="tight">{regionName(each.region) || NONE}</td>
              <td class="tight">{each.dates.effective ?? NONE}</td>
              <td class="tight">{each.dates.lastValidDay ?? NONE}</td>
            </tr>
          ))}
        </Table>
      )}
      {found.length > count && (
        <button type="button" class="more" onClick={() => setCount(count + PAGE)}>
          {t("Show more", "显示更多")}
        </button>
      )}
    </>
  );
}

export function Documents(): VNode {
  const me = useMe();
  const [lists, uploads] = [mayCall(me, "knowledge.list"), mayCall(me, "ingest", "upload")];
  const [isUploading, setUploading] = useState(false);
  const list = useLoad("", async () => (lists ? listDocuments(STATES) : []));
  return (
    <>
      <Heading title={t("Documents", "文档")}>
        {uploads && lists && (
          <button type="button" class={isUploading ? "" : "primary"} onClick={() => setUploading(!isUploading)}>
            {isUploading ? t("Close", "收起") : t("Upload", "上传")}
          </button>
        )}
      </Heading>
      {(isUploading || !lists) && <Uploader onIngested={list.reload} />}
      {lists && (
        <Loaded from={list}>
          {(documents) =>
            documents.length > 0 ? (
              <Shelf documents={documents} />
            ) : (
              <Empty title={t("No documents yet", "暂无文档")}>
                {uploads &&
                  t(
                    "Upload files here, or a whole folder with bureau ingest.",
                    "可在此上传文件，或用 bureau ingest 导入整个文件夹。",
                  )}
              </Empty>
            )
          }
        </Loaded>
      )}
    </>
  );
}
