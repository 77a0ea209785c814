import type { VNode } from "preact";
import { t } from "../base/language.js";

export function Stars({ value = 0, onPick }: { value?: number; onPick(rating: number): void }): VNode {
  return (
    <span class="stars">
      {[1, 2, 3, 4, 5].map((rating) => (
        <button
          key={rating}
          type="button"
          class={rating <= value ? "lit" : ""}
          aria-pressed={rating === value}
          aria-label={t(`Rate ${rating} of 5`, `评 ${rating} 分`)}
          onClick={() => onPick(rating)}
        >
          ★
        </button>
      ))}
    </span>
  );
}
