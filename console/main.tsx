import { render } from "preact";
import { App } from "./app.js";
import { followLink } from "./base/router.js";
import { takeTokenFromAddress } from "./base/session.js";

function ignoreRepeat(event: MouseEvent): void {
  if (event.detail < 2 || !(event.target as Element).closest("button")) return;
  event.preventDefault();
  event.stopPropagation();
}

takeTokenFromAddress();
// A sign-in link that is pasted over an open console changes only the fragment.
addEventListener("hashchange", () => takeTokenFromAddress() && location.reload());
addEventListener("click", followLink);
// The first click may have put another button in the same place, as Deprecate follows Confirm.
addEventListener("click", ignoreRepeat, { capture: true });
render(<App />, document.body);
