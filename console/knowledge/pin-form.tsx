import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Identity } from "../../contracts/api/clients.js";
import type { Output } from "../../contracts/api/operations.js";
import type { PinnedAnswerView } from "../../contracts/api/pinned-answers.js";
import { call, invoke } from "../base/api.js";
import { submitting, useAction, useLoad } from "../base/hooks.js";
import { t } from "../base/language.js";
import { withQuery } from "../base/router.js";
import { mayCall, mayWrite, useMe } from "../base/session.js";
import { save } from "../components/download.js";
import { Loaded, Problem } from "../components/states.js";

type Saved = Output<"answers.pin">;
type Passage = { path: string; quote: string };

interface FormProps {
  /** The question, and then wordings that the keeper may give it too. */
  questions: string[];
  /** Documents that came close. */
  near?: string[];
  edited?: PinnedAnswerView;
  onSaved(saved: Saved): void;
  onCancel(): void;
}

export function mayPin(me: Identity): boolean {
  return me.hasKnowledge && mayCall(me, "ingest") && me.knowledge.write.length > 0;
}

function linesOf(text = ""): string[] {
  return text.split("\n").flatMap((line) => line.trim() || []);
}

async function passagesFor(query: string): Promise<Passage[]> {
  const { parts = [] } = await invoke("knowledge.search", { query, passages: true });
  const candidates = parts.flatMap((part) => part.candidates).filter(({ pinnedAnswer }) => !pinnedAnswer);
  const passages = candidates
    .flatMap(({ citations }) => citations)
    .map(({ source, quote }) => ({ path: source, quote }));
  return [...new Map(passages.map((passage) => [JSON.stringify(passage), passage])).values()];
}

function PassagePicker({ question, onPick }: { question: string; onPick(passage?: Passage): void }): VNode {
  const [query, setQuery] = useState(question);
  const found = useLoad(query, async () => (query ? passagesFor(query) : []));
  const search = (words: string): void => {
    if (!words.trim() || words === query) return;
    onPick();
    setQuery(words);
  };
  return (
    <fieldset class="stack">
      <label>
        {t("Search for the passage", "搜索段落")}
        <input
          type="search"
          defaultValue={question}
          onBlur={(event) => search(event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && [event.preventDefault(), search(event.currentTarget.value)]}
        />
      </label>
      <Loaded from={found}>
        {(passages) =>
          passages.length === 0 ? (
            <p class="muted">{t("Nothing was found. Try the document's own words.", "未找到，请换用文档中的原话。")}</p>
          ) : (
            passages.map((passage) => (
              <label key={query + passage.path + passage.quote} class="check">
                <input type="radio" name="passage" required onChange={() => onPick(passage)} />
                <span class="text">
                  {passage.quote} <small>{passage.path}</small>
                </span>
              </label>
            ))
          )
        }
      </Loaded>
    </fieldset>
  );
}

export function PinForm({ questions, near = [], edited, onSaved, onCancel }: FormProps): VNode {
  const me = useMe();
  const [question = "", ...others] = questions;
  const [isPicking, setPicking] = useState(false);
  const [passage, setPassage] = useState<Passage>();
  const { run, isBusy, error } = useAction();
  const answerBox = useRef<HTMLTextAreaElement>(null);
  useEffect(() => answerBox.current?.focus(), []);
  const folders = [...near.map((path) => path.replace(/[^/]*$/, "")), ...me.knowledge.write].filter((path) =>
    mayWrite(me, path),
  );
  const submit = submitting((fields) => {
    const ticked = others.filter((_, at) => fields[`wording${at}`]);
    const content = {
      ...(isPicking ? { passage } : { answer: fields.answer || undefined }),
      wordings: [...ticked, ...linesOf(fields.wordings)],
      restsOn: linesOf(fields.restsOn),
      firstDay: fields.firstDay || null,
      lastDay: fields.lastDay || null,
    };
    const saving = edited
      ? call("answers.edit", { path: edited.path, ...content })
      : call("answers.pin", { question: fields.question ?? "", to: fields.to ?? "", ...content });
    return run(() => saving.then(onSaved));
  });
  return (
    <form class="stack pin" onSubmit={submit}>
      {!edited && (
        <label>
          {t("Question", "问题")}
          <input name="question" required defaultValue={question} />
        </label>
      )}
      {mayCall(me, "knowledge.search") && (
        <div class="row">
          <button type="button" aria-pressed={!isPicking} onClick={() => setPicking(false)}>
            {t("Write it", "撰写答案")}
          </button>
          <button type="button" aria-pressed={isPicking} onClick={() => setPicking(true)}>
            {t("Pick a passage", "选取段落")}
          </button>
        </div>
      )}
      {isPicking ? (
        <PassagePicker question={question} onPick={setPassage} />
      ) : (
        <label>
          {edited?.passage
            ? t("Answer (leave it empty to keep the passage)", "答案（留空则保留所选段落）")
            : t("Answer", "答案")}
          <textarea
            ref={answerBox}
            name="answer"
            rows={4}
            required={!edited?.passage}
            defaultValue={edited?.answer ?? ""}
          />
        </label>
      )}
      {others.length > 0 && (
        <fieldset class="stack">
          <legend>{t("Tick those that ask the same", "勾选意思相同的问法")}</legend>
          {others.map((wording, at) => (
            <label key={wording} class="check">
              <input type="checkbox" name={`wording${at}`} />
              <span class="text">{wording}</span>
            </label>
          ))}
        </fieldset>
      )}
      {!edited && (
        <label>
          {t("Folder (whoever may read it gets the answer)", "文件夹（有权阅读者均可得到此答案）")}
          <input name="to" required pattern="/.*" defaultValue={folders[0]} />
        </label>
      )}
      <details open={Boolean(edited)}>
        <summary>{t("Wordings, documents and dates", "问法、依据文档与日期")}</summary>
        <div class="stack">
          <label>
            {t("Other wordings, one a line", "其他问法，每行一条")}
            <textarea name="wordings" rows={2} defaultValue={edited?.wordings.join("\n")} />
          </label>
          <label>
            {t("Paths of the documents that it rests on, one a line", "所依据文档的路径，每行一条")}
            <textarea
              name="restsOn"
              rows={2}
              placeholder={near[0]}
              defaultValue={edited?.restsOn.filter(Boolean).join("\n")}
            />
          </label>
          <div class="row">
            <label>
              {t("First day", "起始日")}
              <input type="date" name="firstDay" defaultValue={edited?.firstDay ?? ""} />
            </label>
            <label>
              {t("Last day", "截止日")}
              <input type="date" name="lastDay" defaultValue={edited?.lastDay ?? ""} />
            </label>
          </div>
        </div>
      </details>
      <Problem error={error} />
      <div class="row">
        <button type="submit" class="primary" disabled={isBusy || (isPicking && !passage)}>
          {edited ? t("Save", "保存") : t("Pin it", "指定")}
        </button>
        <button type="button" onClick={onCancel}>
          {t("Cancel", "取消")}
        </button>
      </div>
    </form>
  );
}

export function GoldenButton({ path }: { path: string }): VNode {
  const { run, isBusy, error } = useAction();
  const download = async (): Promise<void> => {
    const { name, yaml } = await call("answers.golden", { path });
    save(name, new Blob([yaml], { type: "application/yaml" }));
  };
  return (
    <>
      <button
        type="button"
        disabled={isBusy}
        title={t("Save the file in golden/", "请将文件存入 golden/")}
        onClick={() => run(download)}
      >
        {t("Get the golden case", "下载黄金用例")}
      </button>
      <Problem error={error} />
    </>
  );
}

export function SavedNotes({ saved }: { saved: Saved }): VNode {
  return (
    <>
      <p class={saved.isGiven ? "notice" : "notice warn"} role="status">
        {saved.isGiven
          ? t("It is in effect.", "已生效。")
          : t("It is saved, but not in effect today.", "已保存，但今天不生效。")}{" "}
        <a href={withQuery("/pinned", { path: saved.path })}>{saved.path}</a>
      </p>
      {saved.warnings.map(({ message }) => (
        <p key={message} class="notice warn">
          {message}
        </p>
      ))}
    </>
  );
}

/** Nothing, for a role that may not pin. */
export function PinButton(props: Pick<FormProps, "questions" | "near"> & { onPinned?(): void }): VNode | null {
  const [isOpen, setOpen] = useState(false);
  const [saved, setSaved] = useState<Saved>();
  const opener = useRef<HTMLButtonElement>(null);
  const close = (pinned = saved): void => {
    setSaved(pinned);
    setOpen(false);
    setTimeout(() => opener.current?.focus());
  };
  if (!mayPin(useMe())) return null;
  if (isOpen)
    return <PinForm {...props} onSaved={(pinned) => [close(pinned), props.onPinned?.()]} onCancel={() => close()} />;
  return (
    <>
      {saved && <SavedNotes saved={saved} />}
      <div class="row">
        <button ref={opener} type="button" onClick={() => setOpen(true)}>
          {t("Pin an answer", "指定答案")}
        </button>
        {saved && <GoldenButton path={saved.path} />}
      </div>
    </>
  );
}
