import type { ComponentChildren, VNode } from "preact";
import type { Explanation, RankedRow, ScoredRow } from "../../contracts/knowledge/why.js";
import { t } from "../base/language.js";
import { DocumentLink } from "./links.js";

type Part = Explanation["parts"][number];

function percent(chance: number): string {
  return `${Number((chance * 100).toFixed(1))}%`;
}

function outcomeOf({ outcome }: ScoredRow): string {
  return {
    quoted: t("Quoted", "已引用"),
    under_threshold: t("Under the threshold", "低于阈值"),
    passed_over: t("Passed over", "未被选中"),
    no_match: t("No match", "不贴合"),
    other_subject: t("About something else", "讲的是别的事"),
    expired: t("No longer in force", "已失效"),
    not_yet_effective: t("Not yet in force", "尚未生效"),
    draft: t("A draft", "草案"),
    changed: t("Changed", "已被修改"),
  }[outcome];
}

function Row({ row, score, children }: { row: RankedRow; score: string; children?: ComponentChildren }): VNode {
  return (
    <tr>
      <td>{row.rank}</td>
      <td>{score}</td>
      <td>
        <small>
          <DocumentLink path={row.source} chunk={row.chunkId} />{" "}
          {row.isExpected && <span class="badge busy">{t("Expected", "预期")}</span>}
        </small>
        <p class="text">{row.text}</p>
        {children}
      </td>
    </tr>
  );
}

function Rows({ score, children }: { score: string; children: ComponentChildren }): VNode {
  return (
    <table class="ranking">
      <thead>
        <tr>
          <th>#</th>
          <th>{score}</th>
          <th>{t("Passage", "段落")}</th>
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}

function Ranking({ title, rows }: { title: string; rows: RankedRow[] }): VNode | null {
  if (rows.length === 0) return null;
  const rank = rows.find(({ isExpected }) => isExpected)?.rank;
  return (
    <details>
      <summary>
        {title} {rank && <span class="badge busy">{t(`Expected: no. ${rank}`, `预期段落：第 ${rank}`)}</span>}
      </summary>
      <Rows score={t("Score", "得分")}>
        {rows.map((row) => (
          <Row key={row.rank} row={row} score={row.score.toFixed(2)} />
        ))}
      </Rows>
    </details>
  );
}

function Scored({ row }: { row: ScoredRow }): VNode {
  return (
    <Row row={row} score={percent(row.score)}>
      <details open={row.rank === 1 || row.isExpected}>
        <summary>
          <span class={row.outcome === "quoted" ? "badge good" : "badge"}>{outcomeOf(row)}</span>
        </summary>
        {row.weighed.map(({ feature, effect, says }) => (
          <div key={feature}>
            <small>
              <code>{`${effect > 0 ? "+" : "−"}${Math.abs(effect).toFixed(2)}`}</code> {says}
            </small>
          </div>
        ))}
      </details>
    </Row>
  );
}

/** One part of a question, through each stage. */
export function PartStages({ part }: { part: Part }): VNode {
  const { question, shape, conditions, searches, reranked, threshold, scored } = part;
  const shapes = {
    fact: t("A fact", "事实"),
    procedure: t("A procedure", "流程"),
    "look-up": t("A look-up", "查表"),
    overview: t("An overview", "概况"),
  };
  return (
    <section class="card stack">
      <h2 class="text">{question}</h2>
      <div class="row">
        <span class="badge">{shapes[shape]}</span>
        {conditions.map(({ written }) => (
          <span key={written} class="badge">
            {t(`Must match: ${written}`, `须符合：${written}`)}
          </span>
        ))}
      </div>
      {searches.map(({ text, keywords, meaning, fused }) => (
        <div key={text}>
          <p class="muted text">{t(`Searched for: ${text}`, `检索：${text}`)}</p>
          <Ranking title={t("By keywords", "按关键词")} rows={keywords} />
          <Ranking title={t("By meaning", "按语义")} rows={meaning} />
          <Ranking title={t("Fused", "融合后")} rows={fused} />
        </div>
      ))}
      <Ranking title={t("Reranked", "重排后")} rows={reranked} />
      <h3>{t(`An answer needs a chance of ${percent(threshold)}`, `作答需要 ${percent(threshold)} 的概率`)}</h3>
      {scored.length === 0 ? (
        <p class="muted">{t("Nothing was found.", "没有找到任何内容。")}</p>
      ) : (
        <Rows score={t("Chance", "概率")}>
          {scored.map((row) => (
            <Scored key={row.rank} row={row} />
          ))}
        </Rows>
      )}
    </section>
  );
}
