import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { AnswerView } from "../../contracts/api/answers.js";
import { call } from "../base/api.js";
import { time } from "../base/format.js";
import { useAction, useLoad } from "../base/hooks.js";
import { t } from "../base/language.js";
import { currentQuery } from "../base/router.js";
import { Heading } from "../components/layout.js";
import { Pager } from "../components/pager.js";
import { Stars } from "../components/stars.js";
import { Empty, Loaded, Problem } from "../components/states.js";
import { Settled, useSteadyList } from "../components/steady.js";
import { DocumentLink } from "../knowledge/links.js";
import { WhyLink } from "../knowledge/why-link.js";

function Unrated({ answer, isGone, onRated }: { answer: AnswerView; isGone: boolean; onRated(): void }): VNode {
  const { runId, workflow, client, startedAt, question, chunks } = answer;
  const [rating, setRating] = useState<number>();
  const [relevant, setRelevant] = useState<Record<string, boolean>>({});
  const { run, isBusy, error } = useAction();
  const mark = (chunkId: string, value: boolean, label: string): VNode => {
    const { [chunkId]: given, ...others } = relevant;
    const toggle = (): void => setRelevant(given === value ? others : { ...others, [chunkId]: value });
    return (
      <button type="button" aria-pressed={given === value} onClick={toggle}>
        {label}
      </button>
    );
  };
  const save = (): unknown => run(() => call("runs.rate", { runId, rating, relevant }).then(onRated));
  return (
    <article class="card stack">
      <div>
        <h2 class="text">{question ?? workflow}</h2>
        <small>
          <a href={`/runs/${runId}`}>{workflow}</a> · {client} · {time(startedAt)} <WhyLink runId={runId} />
        </small>
      </div>
      {answer.answer && <p class="text">{answer.answer}</p>}
      {chunks.map(({ chunkId, source, text, score, isCited }) => (
        <div key={chunkId} class="chunk">
          <div>
            <small>
              <DocumentLink path={source} highlight={text} chunk={chunkId} /> · {score.toFixed(2)}{" "}
              {isCited && <span class="badge busy">{t("Cited", "已引用")}</span>}
            </small>
            <p class="text">{text}</p>
          </div>
          <div class="row">
            {mark(chunkId, true, t("Relevant", "相关"))}
            {mark(chunkId, false, t("Irrelevant", "不相关"))}
          </div>
        </div>
      ))}
      <Problem error={error} />
      <footer>
        <Settled verdict={isGone ? t("This no longer waits for a rating.", "此回答已不在待评之列。") : undefined}>
          <div class="row spread">
            <Stars value={rating} onPick={setRating} />
            <button type="button" class="primary" disabled={isBusy || !rating} onClick={save}>
              {t("Save the rating", "保存评分")}
            </button>
          </div>
        </Settled>
      </footer>
    </article>
  );
}

function Queue({ answers, onRated }: { answers: AnswerView[]; onRated(): void }): VNode {
  return (
    <>
      {useSteadyList(answers, ({ runId }) => runId).map(({ id, item, isGone }) => (
        <Unrated key={id} answer={item} isGone={isGone} onRated={onRated} />
      ))}
    </>
  );
}

export function Ratings(): VNode {
  const { before = "" } = currentQuery();
  const queue = useLoad(before, () =>
    call("answers.unrated", { before: before ? Number(before) : undefined, limit: 10 }),
  );
  return (
    <>
      <Heading
        title={t("Ratings", "评分")}
        hint={t("Answers that nobody has rated, newest first.", "尚未评分的回答，最新的在前。")}
      />
      <Loaded from={queue}>
        {({ answers, next }) => (
          <>
            <Queue answers={answers} onRated={queue.reload} />
            {answers.length === 0 && <Empty title={t("No answer waits for a rating", "没有待评分的回答")} />}
            <Pager name="before" next={next} />
          </>
        )}
      </Loaded>
    </>
  );
}
