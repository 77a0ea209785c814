import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ReviewView } from "../../contracts/views.js";
import { get } from "../api.js";
import { Heading } from "../components/layout.js";
import { Pager } from "../components/pager.js";
import { Empty, Loaded } from "../components/states.js";
import { useLoad } from "../hooks.js";
import { t } from "../language.js";
import { currentQuery } from "../router.js";
import { ReviewCard } from "../runs/review-card.js";

export function Reviews(): VNode {
  const { after = "" } = currentQuery();
  const [decided, setDecided] = useState<ReviewView>();
  const inbox = useLoad(
    after,
    () => get<{ reviews: ReviewView[]; next?: number }>("/v1/reviews", { after, limit: 20 }),
    4000,
  );
  const close = (review: ReviewView): void => {
    setDecided(review);
    inbox.reload();
  };
  return (
    <>
      <Heading
        title={t("Reviews", "审核")}
        hint={t("What waits for a person, oldest first.", "等待人工处理的事项，最早的在前。")}
      />
      {decided && (
        <p class="notice good" role="status">
          {t("Your decision is on the record.", "审核结果已记录。")}{" "}
          <a href={`/runs/${decided.runId}`}>{t("See the run", "查看运行")}</a>
        </p>
      )}
      <Loaded from={inbox}>
        {({ reviews, next }) => (
          <>
            {reviews.length === 0 && <Empty title={t("Nothing waits for review", "没有待审核事项")} />}
            {reviews.map((review) => (
              <ReviewCard key={review.id} review={review} onDecided={() => close(review)} />
            ))}
            <Pager name="after" next={next} />
          </>
        )}
      </Loaded>
    </>
  );
}
