import type { VNode } from "preact";
import { call } from "../base/api.js";
import { t } from "../base/language.js";
import { changeQuery, currentQuery } from "../base/router.js";
import { Heading } from "../components/layout.js";
import { Pager } from "../components/pager.js";
import { Empty, Loaded } from "../components/states.js";
import { DeclinedCard, StillGrouping, useGrouping } from "../knowledge/declined.js";

const PAGE = 25;

export function Unanswered(): VNode {
  const { day, days = "7", offset = "0" } = currentQuery();
  const input = { day, days: Number(days), offset: Number(offset), limit: PAGE };
  const loading = useGrouping(location.search, () => call("answers.declined", input));
  const report = loading.value;
  const period = (label: string, last: string | undefined, count: number): VNode => (
    <button
      type="button"
      aria-pressed={last === day && count === input.days}
      onClick={() => changeQuery({ day: last, days: count, offset: undefined })}
    >
      {label}
    </button>
  );
  const grouping = report?.groupedBy === "meaning" ? t("by meaning", "按语义归类") : t("by shared words", "按用词归类");
  const hint =
    report &&
    `${[...new Set([report.from, report.to])].join(" → ")} (${report.timeZone}) · ${t(`${report.total} declined`, `共 ${report.total} 次未答`)} · ${grouping}`;
  return (
    <>
      <Heading title={t("Unanswered questions", "未答问题")} hint={hint ?? "\u00a0"}>
        {period(t("Today", "今天"), undefined, 1)}
        {period(t("Yesterday", "昨天"), "yesterday", 1)}
        {period(t("7 days", "7 天"), undefined, 7)}
        {period(t("30 days", "30 天"), undefined, 30)}
        <input
          key={day === "yesterday" || !day ? report?.to : "typed"}
          type="date"
          aria-label={t("Last day of the period", "时段的最后一天")}
          defaultValue={report?.to}
          onChange={(event) => changeQuery({ day: event.currentTarget.value, offset: undefined })}
        />
      </Heading>
      <Loaded from={loading}>
        {({ total, groups, groupCount, withheld, pending }) => (
          <>
            <StillGrouping pending={pending} />
            {total === 0 && <Empty title={t("No question went unanswered in these days", "这段时间没有未答的问题")} />}
            {withheld > 0 && (
              <p class="notice">
                {t(`You may not see the words of ${withheld}.`, `其中 ${withheld} 次的内容您无权查看。`)}
              </p>
            )}
            {groups.map((group) => (
              <DeclinedCard key={group.question} group={group} onChange={loading.reload} />
            ))}
            <Pager name="offset" next={input.offset + PAGE < groupCount ? input.offset + PAGE : undefined} />
          </>
        )}
      </Loaded>
    </>
  );
}
