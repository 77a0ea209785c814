import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { call, newKey } from "../base/api.js";
import { isRecord, parseJson } from "../base/format.js";
import { submitting, useAction } from "../base/hooks.js";
import { t } from "../base/language.js";
import { navigate } from "../base/router.js";
import { useMe } from "../base/session.js";
import { Options } from "../components/layout.js";
import { Problem } from "../components/states.js";

/** The required fields of a JSON Schema, left blank. */
function blankOf(schema: unknown): unknown {
  if (!isRecord(schema)) return {};
  const { type, properties, required, enum: options } = schema;
  if (Array.isArray(options)) return options[0];
  if (type !== "object") return { string: "", number: 0, integer: 0, boolean: false, array: [] }[String(type)] ?? null;
  if (!isRecord(properties) || !Array.isArray(required)) return {};
  return Object.fromEntries(required.map((name) => [name, blankOf(properties[name])]));
}

/** The keys of the requests that got no run back. The run may exist all the same, and its key finds it. */
const unanswered = new Map<string, string>();

export function StartForm(): VNode {
  const { workflows, skills } = useMe();
  const callables = [...workflows, ...skills];
  const [name, setName] = useState(callables[0]?.name ?? "");
  const chosen = callables.find((each) => each.name === name);
  const action = useAction();
  const start = submitting(({ input = "" }) =>
    action.run(async () => {
      const request = { workflow: name, input: parseJson(input) };
      const asked = JSON.stringify(request);
      const key = unanswered.get(asked) ?? newKey();
      unanswered.set(asked, key);
      const { runId } = await call("runs.start", { ...request, key });
      unanswered.delete(asked);
      navigate(`/runs/${runId}`);
    }),
  );
  return (
    <form class="card stack" onSubmit={start}>
      <label>
        {t("Workflow or skill", "工作流或技能")}
        <select value={name} onChange={(event) => setName(event.currentTarget.value)}>
          <Options of={callables.map((each) => each.name)} say={String} />
        </select>
      </label>
      {chosen?.description && <p class="muted">{chosen.description}</p>}
      <label key={name}>
        {t("Input, as JSON", "输入（JSON）")}
        <textarea name="input" class="code" rows={6} defaultValue={JSON.stringify(blankOf(chosen?.input), null, 2)} />
      </label>
      <Problem error={action.error} />
      <div class="row">
        <button type="submit" class="primary" disabled={action.isBusy}>
          {t("Start", "启动")}
        </button>
      </div>
    </form>
  );
}
