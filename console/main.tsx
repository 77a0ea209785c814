import { render } from "preact";
import { App } from "./app.js";
import { followLink } from "./router.js";
import { takeTokenFromAddress } from "./session.js";

takeTokenFromAddress();
// A sign-in link that is pasted over an open console changes only the fragment.
addEventListener("hashchange", () => takeTokenFromAddress() && location.reload());
addEventListener("click", followLink);
render(<App />, document.body);
