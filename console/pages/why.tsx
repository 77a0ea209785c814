import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { AnswerView } from "../../contracts/api/answers.js";
import type { Explanation, WhyInput } from "../../contracts/knowledge/why.js";
import { call, failureOf, gateway, newKey } from "../base/api.js";
import { submitting, useLoad } from "../base/hooks.js";
import { language, t } from "../base/language.js";
import { currentQuery } from "../base/router.js";
import { Heading } from "../components/layout.js";
import { Loaded } from "../components/states.js";
import { AnswerText } from "../knowledge/answer.js";
import { PartStages } from "../knowledge/rankings.js";

type Asked = Partial<WhyInput> & Pick<NonNullable<AnswerView["asked"]>, "labels">;

async function explained({ labels, question, ...input }: Asked): Promise<Explanation | null> {
  if (!question) return null;
  const run = await gateway().run("why", { ...input, question, language }, { key: newKey(), labels });
  if (!run.output) throw failureOf(run);
  return run.output;
}

function Account({ explanation: { expected, answer, mended, synonyms, parts } }: { explanation: Explanation }): VNode {
  const changes = [
    ...mended.map(({ typed, meant }) => t(`Mended: ${typed} → ${meant}`, `纠正：${typed} → ${meant}`)),
    ...synonyms.map(({ typed, searched }) => `${t("Synonym: ", "同义词：")}${typed} → ${searched.join(" / ")}`),
  ];
  return (
    <>
      {expected && (
        <p class={expected.fate === "quoted" ? "notice good text" : "notice warn text"} role="status">
          <strong>{expected.says}</strong> {expected.advice}
        </p>
      )}
      <section class="card stack">
        <h2>{t("The answer now", "现在的回答")}</h2>
        <AnswerText answer={answer} />
        {changes.map((change) => (
          <small key={change}>{change}</small>
        ))}
      </section>
      {parts.map((part, at) => (
        <PartStages key={at} part={part} />
      ))}
    </>
  );
}

function Inquiry({ first }: { first: Asked }): VNode {
  const [{ asked, round }, setAsked] = useState({ asked: first, round: 0 });
  const loading = useLoad(`${round} ${language}`, () => explained(asked));
  const submit = submitting(({ question, earlier = "", asOf, path, words }) => {
    const expect = path || words ? { path: path || undefined, words: words || undefined } : undefined;
    const messages = earlier.split("\n").filter((line) => line.trim());
    setAsked({ asked: { ...first, question, earlier: messages, asOf: asOf || undefined, expect }, round: round + 1 });
  });
  return (
    <>
      <form class="card fields" onSubmit={submit}>
        <label class="whole">
          {t("Question", "问题")}
          <input name="question" required defaultValue={first.question} />
        </label>
        <label class="grow">
          {t("Expected document", "预期的文档")}
          <input name="path" placeholder="/hr/leave.md" />
        </label>
        <label class="grow">
          {t("Words of the expected passage", "预期段落中的字句")}
          <input name="words" />
        </label>
        <label>
          {t("As of", "基准日期")}
          <input name="asOf" type="date" defaultValue={first.asOf} />
        </label>
        <label class="whole">
          {t("Earlier messages, one a line", "之前的消息，每行一条")}
          <textarea
            name="earlier"
            rows={2}
            defaultValue={first.earlier?.map((each) => each.replaceAll("\n", " ")).join("\n")}
          />
        </label>
        <button type="submit" class="primary">
          {t("Explain", "解释")}
        </button>
        {first.within && (
          <small>{t("Within what both the asker and you may read.", "范围为提问者和您都可读的文档。")}</small>
        )}
      </form>
      <Loaded from={loading}>{(explanation) => explanation && <Account explanation={explanation} />}</Loaded>
    </>
  );
}

export function Why(): VNode {
  const { run: runId, question } = currentQuery();
  const first = useLoad(location.search, async (): Promise<Asked> => {
    const past = runId ? await call("answers.get", { runId }) : undefined;
    return { ...past?.asked, question: past?.question ?? question };
  });
  return (
    <>
      <Heading
        title={t("Why this answer?", "为什么这样回答？")}
        hint={t("Name the passage that you expected, to see why it lost.", "指出您预期的段落，即可看到它落选的原因。")}
      />
      <Loaded from={first}>{(asked) => <Inquiry key={location.search} first={asked} />}</Loaded>
    </>
  );
}
