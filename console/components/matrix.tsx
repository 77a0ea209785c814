import type { VNode } from "preact";
import type { MatrixRow } from "../../contracts/api/roles.js";
import type { Cell } from "../base/csv.js";
import { t } from "../base/language.js";
import { CsvButton } from "./download.js";
import { Table } from "./layout.js";

function grantOf({ serves, calls }: MatrixRow, target: string): string {
  return [serves.includes(target) && "serves", calls.includes(target) && "calls"].filter(Boolean).join(" ");
}

function scope({ read, write }: MatrixRow["data"]): VNode[] {
  const sides = [[t("reads", "读"), read] as const, [t("writes", "写"), write] as const];
  return sides.flatMap(([verb, entries]) =>
    entries.length === 0 ? (
      []
    ) : (
      <div key={verb} class="scope">
        <span class="muted">{verb}</span> {entries.join(", ")}
      </div>
    ),
  );
}

export function Matrix({ roles }: { roles: MatrixRow[] }): VNode {
  const targets = [...new Set(roles.flatMap(({ serves, calls }) => [...serves, ...calls]))].sort();
  const rows = (): Cell[][] => [
    ["target", ...roles.map(({ role }) => role)],
    ...targets.map((target) => [target, ...roles.map((role) => grantOf(role, target))]),
  ];
  const marks = { serves: ["●", t("serves", "提供")], calls: ["○", t("may call", "可调用")] };
  return (
    <>
      <div class="row spread">
        <div>
          <h2>{t("Permission matrix", "权限矩阵")}</h2>
          <small>
            {marks.serves.join(" ")} · {marks.calls.join(" ")} ·{" "}
            {t("Policies may narrow these.", "策略可进一步收紧权限。")}
          </small>
        </div>
        <CsvButton name="permissions" rows={rows} />
      </div>
      <div class="matrix">
        <Table
          head={[t("Skill or workflow", "技能或工作流"), ...roles.map(({ role }) => <span key={role}>{role}</span>)]}
        >
          {targets.map((target) => (
            <tr key={target}>
              <th scope="row">{target}</th>
              {roles.map((role) => {
                const held = (["serves", "calls"] as const).filter((kind) => role[kind].includes(target));
                return (
                  <td key={role.role} title={held.map((kind) => `${role.role} ${marks[kind][1]} ${target}`).join("\n")}>
                    {held.map((kind) => marks[kind][0])}
                  </td>
                );
              })}
            </tr>
          ))}
        </Table>
      </div>
      <h2>{t("Scopes", "访问范围")}</h2>
      <Table
        head={[
          t("Role", "角色"),
          t("Clients", "客户端"),
          t("Knowledge", "知识库"),
          t("Data", "数据"),
          t("May", "权限"),
          t("Sees runs of", "可见运行"),
          t("Sends signals", "可发信号"),
        ]}
      >
        {roles.map(({ role, clients, knowledge, data, rows: rules, may, sees, signals }) => (
          <tr key={role}>
            <th scope="row">{role}</th>
            <td>{clients.join(", ")}</td>
            <td>{scope(knowledge)}</td>
            <td>
              {scope(data)}
              {rules.map((rule) => `${rule.field} ∈ ${rule.in}`).join(", ")}
            </td>
            <td>{may.join(", ")}</td>
            <td>{sees.join(", ")}</td>
            <td>{signals.join(", ")}</td>
          </tr>
        ))}
      </Table>
    </>
  );
}
