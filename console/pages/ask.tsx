import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { ChatReply } from "../../contracts/api/chat.js";
import { isFinished } from "../../contracts/runtime/run-status.js";
import type { RunView } from "../../contracts/runtime/views.js";
import { call, newKey } from "../base/api.js";
import { duration } from "../base/format.js";
import { submitting, useAction } from "../base/hooks.js";
import { t } from "../base/language.js";
import { useMe } from "../base/session.js";
import { toneOf } from "../base/terms.js";
import { Badge, Heading } from "../components/layout.js";
import { Markdown } from "../components/markdown.js";
import { Stars } from "../components/stars.js";
import { Busy, Empty, Problem } from "../components/states.js";
import { AnswerText, isAnswer } from "../knowledge/answer.js";
import { WhyLink } from "../knowledge/why-link.js";
import { shortName } from "../runs/names.js";
import { useRun } from "../runs/use-run.js";
import { hasMarkdown } from "../runs/value.js";

interface Turn {
  /** Sent again, it gets the same run, and the reply as it then stands. */
  request: { key: string; message: string; sessionId?: string; wait: 0 };
  reply?: ChatReply;
  rating?: number;
}

/** Outlives the page, so that following a citation does not lose the conversation. */
let conversation: Turn[] = [];

function Working({ run: first, onEnd }: { run: RunView; onEnd(): void }): VNode {
  const { value: run = first, progress, error } = useRun(first.runId);
  const hasEnded = isFinished(run.status);
  useEffect(() => void (hasEnded && onEnd()), [hasEnded]);
  const waiting = run.waitingFor.find((each) => each.for !== "result")?.message;
  return (
    <>
      {run.status === "needs_human_review" ? (
        <p class="notice warn">{t("A person must review this first.", "此请求正在等待人工审核。")}</p>
      ) : (
        <Busy>{progress?.message ?? waiting ?? t("Working…", "处理中…")}</Busy>
      )}
      {progress?.fraction !== undefined && <progress value={progress.fraction} />}
      <div class="row">
        {run.steps.slice(-8).map((step) => (
          <span key={step.id} class={`badge ${toneOf(step.status)}`}>
            {shortName(step)}
          </span>
        ))}
      </div>
      <Problem error={error} />
    </>
  );
}

function ReplyText({ reply: { reply, run } }: { reply: ChatReply }): VNode {
  const output = run?.output;
  if (isAnswer(output) && reply.startsWith(output.answer)) return <AnswerText answer={output} />;
  return hasMarkdown(output) ? <Markdown text={reply} /> : <p class="text">{reply}</p>;
}

function Exchange({
  turn,
  isLast,
  onChange,
}: {
  turn: Turn;
  isLast: boolean;
  onChange(news: Partial<Turn>): void;
}): VNode {
  const { request, reply, rating } = turn;
  const [sending, rate] = [useAction(), useAction()];
  const send = (): Promise<void> => sending.run(async () => onChange({ reply: await call("chat.send", request) }));
  // A "yes" that was lost must not arrive after later messages, as the answer to another question.
  useEffect(() => void (reply || !isLast || send()), []);
  const run = reply?.run;
  const onPick = (given: number): Promise<void> =>
    rate.run(() =>
      call("runs.rate", { runId: run?.runId ?? "", rating: given }).then(() => onChange({ rating: given })),
    );
  return (
    <>
      <p class="said text">{request.message}</p>
      <div class="card stack reply" aria-live="polite">
        {!reply && (isLast || sending.isBusy) && !sending.error && <Busy>{t("Working…", "处理中…")}</Busy>}
        {run && !isFinished(run.status) ? <Working run={run} onEnd={send} /> : reply && <ReplyText reply={reply} />}
        <Problem error={sending.error ?? rate.error} />
        {sending.error && (reply || isLast) && (
          <button type="button" class="more" onClick={send}>
            {t("Try again", "重试")}
          </button>
        )}
        {run && (
          <footer class="row spread">
            {run.status === "succeeded" ? <Stars value={rating} onPick={onPick} /> : <Badge code={run.status} />}
            {isAnswer(run.output) && <WhyLink runId={run.runId} />}
            <a href={`/runs/${run.runId}`}>
              {t("See the run", "查看运行")}
              {run.durationMs !== undefined && ` · ${duration(run.durationMs)}`}
            </a>
          </footer>
        )}
      </div>
    </>
  );
}

export function Ask(): VNode {
  const { chat } = useMe();
  const [turns, setTurns] = useState(conversation);
  const box = useRef<HTMLTextAreaElement>(null);
  const change = (next: Turn[]): void => {
    conversation = next;
    setTurns(next);
  };
  const last = turns.at(-1);
  useEffect(() => {
    [...document.querySelectorAll(".said")].at(-1)?.scrollIntoView();
    box.current?.focus({ preventScroll: true });
  }, [turns.length, last?.reply?.reply]);

  const submit = submitting(({ message }) => {
    if (!message || !box.current) return;
    box.current.value = "";
    const heard = turns.findLast(({ reply }) => reply)?.reply;
    // The unanswered message may have been a no, which the session has not heard.
    const sessionId = heard?.awaiting === "confirmation" && !last?.reply ? undefined : heard?.sessionId;
    change([...turns, { request: { key: newKey(), message, sessionId, wait: 0 } }]);
  });
  const onKeyDown = (event: KeyboardEvent): void => {
    // Enter also picks a word in a Chinese input method, which Safari reports only as key code 229.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    box.current?.form?.requestSubmit();
  };
  const titles = chat.map((title) => (typeof title === "string" ? title : t(title.en, title.zh)));
  return (
    <div class="chat stack">
      <Heading title={t("Ask", "提问")}>
        {last && (
          <button type="button" onClick={() => change([])}>
            {t("New conversation", "新对话")}
          </button>
        )}
      </Heading>
      {!last && (
        <Empty title={t("What do you need?", "需要什么帮助？")}>
          {t(`I can ${titles.join(", or ")}.`, `我可以${titles.join("、")}。`)}
        </Empty>
      )}
      {turns.map((turn) => (
        <Exchange
          key={turn.request.key}
          turn={turn}
          isLast={turn === last}
          onChange={(news) =>
            change(conversation.map((each) => (each.request === turn.request ? { ...each, ...news } : each)))
          }
        />
      ))}
      <form class="composer" onSubmit={submit}>
        <textarea
          ref={box}
          name="message"
          rows={2}
          aria-label={t("Message", "消息")}
          placeholder={t("Write in English or Chinese", "请用中文或英文输入")}
          onKeyDown={onKeyDown}
        />
        <button type="submit" class="primary">
          {t("Send", "发送")}
        </button>
      </form>
    </div>
  );
}
