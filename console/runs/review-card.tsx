import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ReviewAction } from "../../contracts/events/run-events.js";
import type { ReviewView } from "../../contracts/runtime/views.js";
import { call } from "../base/api.js";
import { parseJson, time } from "../base/format.js";
import { useAction, useLoad } from "../base/hooks.js";
import { t } from "../base/language.js";
import { may, useMe } from "../base/session.js";
import { Badge, Facts } from "../components/layout.js";
import { Loaded, Problem } from "../components/states.js";
import { Settled, useSteadyList } from "../components/steady.js";
import { ConfidenceMeter, Value } from "./value.js";

function EarlierSteps({ runId }: { runId: string }): VNode {
  return (
    <Loaded from={useLoad(runId, () => call("runs.get", { runId }))}>
      {({ input, steps }) => (
        <div class="stack">
          <Value title={t("The request", "原始请求")} value={input} />
          {steps.map(({ id, output }) => (
            <Value key={id} title={id} value={output} />
          ))}
        </div>
      )}
    </Loaded>
  );
}

interface Deciding {
  review: ReviewView;
  onDecided(): void;
}

/** Were the card to shrink, the next one's buttons would come up under the pointer. */
function keepHeight({ currentTarget }: { currentTarget: HTMLElement }): void {
  currentTarget.style.minHeight = `${currentTarget.getBoundingClientRect().height}px`;
}

function Decide({ review, onDecided }: Deciding): VNode {
  const me = useMe();
  const [comment, setComment] = useState("");
  const [correction, setCorrection] = useState<string>();
  const { run, isBusy, error } = useAction();
  const { reason, reviewers = ["*"], actions, correctable } = review;
  if (!may(me, "review") || !(reviewers.includes("*") || reviewers.includes(me.role))) {
    return <p class="muted">{t("This waits for another role to decide.", "此项须由其他角色审核。")}</p>;
  }

  const isOwn = review.client === me.client;
  const button = (action: ReviewAction, label: string, look = ""): VNode => {
    const decide = async (): Promise<void> => {
      const output = action === "correct" ? parseJson(correction ?? "") : undefined;
      await call("reviews.decide", { reviewId: review.id, action, output, comment: comment.trim() || undefined });
      onDecided();
    };
    return (
      <button type="button" class={look} disabled={isBusy} onClick={() => run(decide)}>
        {label}
      </button>
    );
  };
  const offers = (action: ReviewAction): boolean => !isOwn && actions.includes(action);
  const draft = (): string => JSON.stringify((reason === "step" ? review.input : review.candidate) ?? {}, null, 2);
  return (
    <div class="stack">
      {isOwn && <p class="notice">{t("Nobody approves their own request.", "任何人不得批准自己的请求。")}</p>}
      {correction !== undefined && (
        <label>
          {t("Corrected output, as JSON", "更正后的输出（JSON）")}
          <textarea class="code" rows={10} value={correction} onInput={(e) => setCorrection(e.currentTarget.value)} />
          {correctable && <small>{t("You can change: ", "可更正的字段：") + correctable.join(", ")}</small>}
        </label>
      )}
      <label>
        {t("Comment, for the record", "审核意见（将记入审计）")}
        <textarea rows={2} maxLength={10_000} value={comment} onInput={(e) => setComment(e.currentTarget.value)} />
      </label>
      {correction === undefined ? (
        <div class="row">
          {offers("approve") && button("approve", t("Approve", "批准"), "primary")}
          {offers("retry") && button("retry", t("Retry", "重试"))}
          {offers("correct") && (
            <button type="button" onClick={() => setCorrection(draft())}>
              {t("Correct…", "更正…")}
            </button>
          )}
          {button("reject", t("Reject", "驳回"), "danger")}
        </div>
      ) : (
        <div class="row">
          {button("correct", t("Approve as corrected", "按更正内容批准"), "primary")}
          <button type="button" onClick={() => setCorrection(undefined)}>
            {t("Back", "返回")}
          </button>
        </div>
      )}
      <Problem error={error} />
    </div>
  );
}

function ReviewCard({ review, onDecided, isGone }: Deciding & { isGone: boolean }): VNode {
  const [isDecided, setDecided] = useState(false);
  const close = (): void => {
    setDecided(true);
    onDecided();
  };
  const gone = isGone ? t("This no longer waits here.", "此项已不在待审之列。") : undefined;
  const [isOpen, setOpen] = useState(false);
  const { runId, workflow, step, source, confidence, expiresAt } = review;
  // Attempts often fail alike, and the heading already gives the last one's words.
  const errors = new Map(review.errors.map((error) => [error.message, error]));
  if (errors.size === 1 && review.reason === "low_confidence") errors.clear();
  return (
    <article class="card split">
      <div class="stack">
        <h2>
          <span class="text">{review.message}</span> <Badge code={review.reason} />
        </h2>
        {[...errors].map(([message, error]) => (
          <Problem key={message} error={error} />
        ))}
        <Value title={t("Input", "输入")} value={review.input} />
        <Value title={t("Proposed output", "待审输出")} value={review.candidate} />
        <details onToggle={(event) => setOpen(event.currentTarget.open)}>
          <summary>{t("The request and earlier steps", "原始请求与此前步骤")}</summary>
          {isOpen && <EarlierSteps runId={runId} />}
        </details>
      </div>
      <aside class="stack decision" onClickCapture={keepHeight}>
        <Facts
          of={[
            [
              t("Run", "运行"),
              <a key="run" href={`/runs/${runId}`}>
                {step === "$" ? workflow : `${workflow} › ${step}`}
              </a>,
            ],
            [t("Asked by", "发起方"), review.client],
            [t("From", "来源"), [source.skill, source.role].filter(Boolean).join(" · ")],
            [t("Confidence", "置信度"), confidence && <ConfidenceMeter key="meter" of={confidence} />],
            [t("Since", "提交时间"), time(review.requestedAt)],
            [t("Expires", "过期时间"), expiresAt && time(expiresAt)],
            [t("Reviewers", "审核角色"), review.reviewers?.join(", ")],
          ]}
        />
        <Settled verdict={isDecided ? t("Your decision is on the record.", "审核结果已记录。") : gone}>
          <Decide review={review} onDecided={close} />
        </Settled>
      </aside>
    </article>
  );
}

export function ReviewCards({ reviews, onDecided }: { reviews: ReviewView[]; onDecided(): void }): VNode {
  return (
    <>
      {useSteadyList(reviews, ({ id }) => id).map(({ id, item, isGone }) => (
        <ReviewCard key={id} review={item} isGone={isGone} onDecided={onDecided} />
      ))}
    </>
  );
}
