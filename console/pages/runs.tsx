import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Input, Output } from "../../contracts/api/operations.js";
import { codedError } from "../../contracts/errors/errors.js";
import { RUN_STATUSES } from "../../contracts/runtime/run-status.js";
import type { RunSummary } from "../../contracts/runtime/views.js";
import { call } from "../base/api.js";
import { type Cell, rowsOf } from "../base/csv.js";
import { time } from "../base/format.js";
import { submitting, useLoad } from "../base/hooks.js";
import { t } from "../base/language.js";
import { changeQuery, currentQuery, navigate } from "../base/router.js";
import { useMe } from "../base/session.js";
import { term } from "../base/terms.js";
import { CsvButton } from "../components/download.js";
import { Badge, Heading, Options, Table } from "../components/layout.js";
import { Pager } from "../components/pager.js";
import { Empty, Loaded } from "../components/states.js";
import { StartForm } from "../runs/start-form.js";

/** Reading a document is a run too, and the console's own reads would bury the rest. */
const READS = ["knowledge.get", "knowledge.list"];
const STATUSES = [...RUN_STATUSES, "quarantined"] as const;

function searchFilter(text?: string): Input<"runs.list"> {
  if (!text) return {};
  if (text.includes("=")) return { label: text };
  return /^[A-Z][A-Z0-9_]+$/.test(text) ? { code: text } : { workflow: text };
}

async function listRuns(): Promise<Output<"runs.list">> {
  const { q, status: wanted, client, from, to, before, reads } = currentQuery();
  const status = STATUSES.find((each) => each === wanted);
  if (status !== wanted)
    throw codedError("REQUEST_INVALID", t(`No status is called ${wanted}.`, `没有状态 ${wanted}。`));
  const since = from && new Date(`${from}T00:00`).toISOString();
  const until = to && new Date(`${to}T23:59:59.999`).toISOString();
  const filter = { ...searchFilter(q), status, client, since, until };
  const runs: RunSummary[] = [];
  let next = before ? Number(before) : undefined;
  for (let pages = 0; pages === 0 || (pages < 10 && next !== undefined && runs.length < 25); pages++) {
    const page = await call("runs.list", { ...filter, before: next });
    runs.push(...page.runs.filter(({ workflow }) => reads || q || !READS.includes(workflow)));
    next = page.next;
  }
  return { runs, next };
}

function Filters(): VNode {
  const { workflows, hasKnowledge } = useMe();
  const query = currentQuery();
  const apply = submitting((fields) => {
    if (/^[0-9a-f]{32}$/.test(fields.q ?? "")) navigate(`/runs/${fields.q}`);
    else changeQuery({ reads: undefined, ...fields, before: undefined });
  });
  return (
    <form class="fields" onSubmit={apply} onChange={(event) => event.currentTarget.requestSubmit()}>
      <label class="whole">
        {t("Search", "搜索")}
        <input
          name="q"
          type="search"
          list="workflows"
          defaultValue={query.q}
          placeholder={t("Workflow, run id, ERROR_CODE or label=value", "工作流、运行 ID、错误码或 标签=值")}
        />
      </label>
      <datalist id="workflows">
        <Options of={workflows.map(({ name }) => name)} say={() => ""} />
      </datalist>
      <label>
        {t("Status", "状态")}
        <select name="status" value={query.status ?? ""}>
          <option value="">{t("Any", "全部")}</option>
          <Options of={STATUSES} say={term} />
        </select>
      </label>
      <label>
        {t("Client", "客户端")}
        <input name="client" size={8} defaultValue={query.client} />
      </label>
      <label>
        {t("From", "从")}
        <input name="from" type="date" defaultValue={query.from} />
      </label>
      <label>
        {t("To", "至")}
        <input name="to" type="date" defaultValue={query.to} />
      </label>
      {hasKnowledge && (
        <label class="check">
          <input name="reads" type="checkbox" defaultChecked={Boolean(query.reads)} />
          {t("Document reads", "含文档读取")}
        </label>
      )}
      <button type="submit" hidden />
    </form>
  );
}

export function Runs(): VNode {
  const { workflows, skills } = useMe();
  const [isStarting, setStarting] = useState(false);
  const list = useLoad(location.search, listRuns, 5000);
  const rows = (): Cell[][] =>
    rowsOf(list.value?.runs ?? [], ["runId", "workflow", "status", "code", "client", "startedAt"]);
  return (
    <>
      <Heading title={t("Runs", "运行")}>
        {Boolean(list.value?.runs.length) && <CsvButton name="runs" rows={rows} />}
        {workflows.length + skills.length > 0 && (
          <button type="button" class={isStarting ? "" : "primary"} onClick={() => setStarting(!isStarting)}>
            {isStarting ? t("Close", "收起") : t("New run", "新建运行")}
          </button>
        )}
      </Heading>
      {isStarting && <StartForm />}
      <Filters />
      <Loaded from={list}>
        {({ runs, next }) => (
          <>
            {runs.length === 0 ? (
              <Empty
                title={location.search ? t("No run matches", "没有符合条件的运行") : t("No runs yet", "暂无运行")}
              />
            ) : (
              <Table
                head={[
                  t("Workflow", "工作流"),
                  t("Status", "状态"),
                  t("Client", "客户端"),
                  t("Started", "开始时间"),
                  "ID",
                ]}
              >
                {runs.map(({ runId, workflow, status, code, client, startedAt }) => (
                  <tr key={runId}>
                    <td>
                      <a href={`/runs/${runId}`}>{workflow || runId.slice(0, 8)}</a>
                    </td>
                    <td>
                      <Badge code={status} /> {code && <code>{code}</code>}
                    </td>
                    <td>{client}</td>
                    <td class="tight">{time(startedAt)}</td>
                    <td class="muted">
                      <code>{runId.slice(0, 8)}</code>
                    </td>
                  </tr>
                ))}
              </Table>
            )}
            <Pager name="before" next={next} />
          </>
        )}
      </Loaded>
    </>
  );
}
