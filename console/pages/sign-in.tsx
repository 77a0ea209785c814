import type { VNode } from "preact";
import { submitting } from "../base/hooks.js";
import { t } from "../base/language.js";
import { Problem } from "../components/states.js";

interface Props {
  isRefused: boolean;
  languageButton: VNode;
  onToken(token: string): void;
}

export function SignIn({ isRefused, languageButton, onToken }: Props): VNode {
  // People paste a whole sign-in link, a header's value, or a quoted line of dev.json.
  const submit = submitting(({ token = "" }) => onToken(token.replace(/^.*#token=|^Bearer\s+|["',]/gi, "")));
  return (
    <main class="sign-in">
      <form class="card stack" onSubmit={submit}>
        <div class="row spread">
          <h1 class="brand">
            <img src="/console/icon.svg" alt="" />
            Bureau
          </h1>
          {languageButton}
        </div>
        <label>
          {t("Your client's token", "客户端令牌")}
          <input name="token" type="password" autocomplete="current-password" required />
        </label>
        {isRefused && <Problem error={{ message: t("This token is unknown or revoked.", "令牌无效或已被撤销。") }} />}
        <button type="submit" class="primary">
          {t("Sign in", "登录")}
        </button>
        <small>
          <code>bureau dev</code> {t("prints sign-in links, and", "会输出登录链接，")} <code>bureau clients add</code>{" "}
          {t("makes a token.", "可创建令牌。")}
        </small>
      </form>
    </main>
  );
}
