import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { call } from "../base/api.js";
import { useLoad } from "../base/hooks.js";
import { t } from "../base/language.js";
import { currentQuery } from "../base/router.js";
import { Heading } from "../components/layout.js";
import { Pager } from "../components/pager.js";
import { Empty, Loaded } from "../components/states.js";
import { ReviewCards } from "../runs/review-card.js";

export function Reviews(): VNode {
  const { after = "" } = currentQuery();
  const [clearings, setClearings] = useState(0);
  const inbox = useLoad(after, () => call("reviews.list", { after: Number(after), limit: 20 }), 4000);
  return (
    <>
      <Heading
        title={t("Reviews", "审核")}
        hint={t("What waits for a person, oldest first.", "等待人工处理的事项，最早的在前。")}
      >
        <button type="button" onClick={() => setClearings(clearings + 1)}>
          {t("Clear the decided", "清除已处理项")}
        </button>
      </Heading>
      <Loaded from={inbox}>
        {({ reviews, next }) => (
          <>
            <ReviewCards key={clearings} reviews={reviews} onDecided={inbox.reload} />
            {reviews.length === 0 && <Empty title={t("Nothing waits for review", "没有待审核事项")} />}
            <Pager name="after" next={next} />
          </>
        )}
      </Loaded>
    </>
  );
}
