import type { VNode } from "preact";
import type { DocumentRecord } from "../../contracts/knowledge/records.js";
import { useLoad } from "../base/hooks.js";
import { t } from "../base/language.js";
import { changeQuery, currentQuery } from "../base/router.js";
import { term } from "../base/terms.js";
import { Badge, Heading, Options, Table } from "../components/layout.js";
import { Empty, Loaded } from "../components/states.js";
import { appliesTo, belongsTo, likeliestPair, yearOf } from "../knowledge/grid.js";
import { listDocuments, readDocument, regionName } from "../knowledge/library.js";
import { DocumentLink } from "../knowledge/links.js";
import { SideBySide } from "../knowledge/side-by-side.js";

function chosen(name: string): string[] {
  return [...new Set((currentQuery()[name] ?? "").normalize("NFKC").split(/[,、\s]+/))].filter(Boolean);
}

/** Says why a policy stands under a year that ended before it took effect. */
function termOf(document: DocumentRecord, year: string): string {
  const { issued, effective, lastValidDay } = document.dates;
  const days = [effective ?? issued, lastValidDay].filter(Boolean).join(" → ");
  return yearOf(document) > year ? t(`Issued ${issued}, for ${days}`, `${issued} 发布，施行期 ${days}`) : days;
}

function Picker(props: { name: string; label: string; options: string[]; say(value: string): string }): VNode {
  const { name, label, options, say } = props;
  const values = chosen(name);
  const choose = (next: string[]): void => changeQuery({ [name]: next.join(","), left: undefined, right: undefined });
  return (
    <div class="row">
      <select aria-label={label} value="" onChange={(event) => choose([...values, event.currentTarget.value])}>
        <option value="">{label}</option>
        <Options of={[...new Set(options)].filter((option) => option && !values.includes(option)).sort()} say={say} />
      </select>
      {values.map((value) => (
        <button
          key={value}
          type="button"
          class="chip"
          title={t("Remove", "移除")}
          onClick={() => choose(values.filter((other) => other !== value))}
        >
          {say(value)} ×
        </button>
      ))}
    </div>
  );
}

function Pair({ documents }: { documents: DocumentRecord[] }): VNode {
  const likely = likeliestPair(documents);
  const { left = likely[0]?.source ?? "", right = likely[1]?.source ?? "" } = currentQuery();
  const both = useLoad(`${left}\n${right}`, () => Promise.all([readDocument(left), readDocument(right)]));
  const side = (name: string, label: string, value: string): VNode => (
    <label class="grow">
      {label}
      <select value={value} onChange={(event) => changeQuery({ left, right, [name]: event.currentTarget.value })}>
        {documents.map((each) => (
          <option key={each.source} value={each.source}>
            {[each.title, yearOf(each)].filter(Boolean).join(" · ")}
          </option>
        ))}
      </select>
    </label>
  );
  return (
    <>
      <h2>{t("Clause by clause", "逐条对比")}</h2>
      <div class="fields">
        {side("left", t("Left", "左侧"), left)}
        {side("right", t("Right", "右侧"), right)}
      </div>
      <Loaded from={both}>{([one, other]) => <SideBySide key={t("en", "zh")} left={one} right={other} />}</Loaded>
    </>
  );
}

function Comparison({ all }: { all: DocumentRecord[] }): VNode {
  const regions = chosen("regions");
  const inRegions = all.filter((each) => regions.some((code) => appliesTo(each, code)));
  const asked = chosen("years").length > 0 ? chosen("years") : inRegions.map(yearOf).filter(Boolean);
  const years = [...[...new Set(asked)].sort(), ...(inRegions.some((each) => !yearOf(each)) ? [""] : [])];
  const documents = inRegions.filter((each) => years.some((year) => belongsTo(each, year)));
  const cell = (code: string, year: string): VNode | VNode[] => {
    const held = documents.filter((each) => appliesTo(each, code) && belongsTo(each, year));
    if (held.length === 0) return <span class="muted">{t("No document", "无文档")}</span>;
    return held.map((each) => (
      <p key={each.source}>
        <DocumentLink path={each.source}>{each.title}</DocumentLink> <Badge code={each.standing} />
        <small>{termOf(each, year)}</small>
      </p>
    ));
  };
  return (
    <>
      <Picker
        name="regions"
        label={t("Add a region…", "添加地区…")}
        options={all.map(({ region }) => region ?? "")}
        say={regionName}
      />
      <Picker name="years" label={t("Add a year…", "添加年份…")} options={all.map(yearOf)} say={String} />
      {regions.length === 0 ? (
        <Empty
          title={
            all.some(({ region }) => region)
              ? t("Choose a region to begin", "请先选择地区")
              : t("No document names a region yet", "暂无标明地区的文档")
          }
        />
      ) : (
        <Table head={[term("region"), ...years.map((year) => year || term("undated"))]}>
          {regions.map((code) => (
            <tr key={code}>
              <th scope="row">{regionName(code)}</th>
              {years.map((year) => (
                <td key={year} class="wide">
                  {cell(code, year)}
                </td>
              ))}
            </tr>
          ))}
        </Table>
      )}
      {documents.length > 1 && <Pair documents={documents} />}
      {regions.length > 0 && documents.length < 2 && (
        <p class="muted">
          {t("Add a region or a year, to have two documents to compare.", "请添加地区或年份，以便对比两份文档。")}
        </p>
      )}
    </>
  );
}

export function Compare(): VNode {
  return (
    <>
      <Heading
        title={t("Compare", "对比")}
        hint={t("Policies across regions and years.", "跨地区、跨年份对比政策。")}
      />
      <Loaded from={useLoad("", listDocuments)}>{(all) => <Comparison all={all} />}</Loaded>
    </>
  );
}
