import type { VNode } from "preact";
import type { ScheduleView } from "../../contracts/api/schedules.js";
import { call } from "../base/api.js";
import { NONE, time } from "../base/format.js";
import { submitting, useLoad } from "../base/hooks.js";
import { t } from "../base/language.js";
import { may, useMe } from "../base/session.js";
import { Badge, Heading, Table } from "../components/layout.js";
import { PauseForm } from "../components/pause-form.js";
import { useRowActions } from "../components/row-actions.js";
import { Empty, Loaded, Problem } from "../components/states.js";

function skipNote({ reason, count, to }: NonNullable<ScheduleView["lastSkip"]>): string {
  const why = {
    missed: t("missed in an outage", "因停机错过"),
    overlap: t("the last run was open", "上次运行尚未结束"),
    paused: t("paused", "暂停期间"),
    changed: t("the schedule was changed", "计划已变更"),
    restored: t("before a restore", "早于数据恢复"),
  }[reason];
  return t(`Last ${count}, up to ${time(to)}: ${why}`, `最近 ${count} 次，截至 ${time(to)}：${why}`);
}

function ScheduleRow({ view, onChange }: { view: ScheduleView; onChange(): void }): VNode {
  const { name: schedule, cron, timeZone, as, state, paused, next, last, skipped, lastSkip } = view;
  const operates = may(useMe(), "operate");
  const { isAsking, setAsking, isBusy, error, act, button } = useRowActions(onChange);
  const pause = submitting(({ reason }) => act(call("schedules.pause", { schedule, reason: reason || undefined })));
  const question = t(`Start ${schedule} now, as ${as}?`, `立即以 ${as} 的身份运行 ${schedule}？`);
  return (
    <tr>
      <th scope="row">
        {schedule}
        <small>
          <code>{cron}</code> {timeZone} · {as}
        </small>
      </th>
      <td>
        <Badge code={state} />
        {paused && <small>{[paused.by, paused.reason].filter(Boolean).join(": ")}</small>}
        <Problem error={error} />
      </td>
      <td data-label={t("Next", "下次运行")}>{next ? time(next) : NONE}</td>
      <td data-label={t("Last", "上次运行")}>
        {last ? <a href={`/runs/${last.runId}`}>{time(last.tick)}</a> : NONE} {last && <Badge code={last.status} />}
        {last?.by && <small>{t(`Triggered by ${last.by}`, `由 ${last.by} 手动触发`)}</small>}
      </td>
      <td data-label={t("Skipped", "已跳过")}>
        {skipped}
        {lastSkip && <small>{skipNote(lastSkip)}</small>}
      </td>
      <td class="end">
        {operates && !isAsking && (
          <div class="row">
            {paused
              ? button(t("Resume", "恢复"), () => act(call("schedules.resume", { schedule })))
              : button(t("Pause…", "暂停…"), () => setAsking(true))}
            {button(t("Trigger", "立即运行"), () => confirm(question) && act(call("schedules.trigger", { schedule })))}
          </div>
        )}
        {isAsking && <PauseForm isBusy={isBusy} onSubmit={pause} onBack={() => setAsking(false)} />}
      </td>
    </tr>
  );
}

export function Schedules(): VNode {
  const live = useLoad("", () => call("schedules.list", {}), 3000);
  const head = [
    t("Schedule", "计划"),
    t("State", "状态"),
    t("Next", "下次运行"),
    t("Last", "上次运行"),
    t("Skipped", "已跳过"),
    "",
  ];
  return (
    <>
      <Heading
        title={t("Schedules", "定时计划")}
        hint={t(
          "Times are in this browser's zone. What falls in a pause is skipped.",
          "时间按本浏览器的时区显示。暂停期间到点的运行会被跳过。",
        )}
      />
      <Loaded from={live}>
        {({ schedules }) =>
          schedules.length === 0 ? (
            <Empty title={t("No workflow has a schedule", "没有工作流设置定时计划")} />
          ) : (
            <Table kind="schedules" head={head}>
              {schedules.map((view) => (
                <ScheduleRow key={view.name} view={view} onChange={live.reload} />
              ))}
            </Table>
          )
        }
      </Loaded>
    </>
  );
}
