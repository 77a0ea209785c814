import type { VNode } from "preact";
import { useEffect, useReducer } from "preact/hooks";
import type { Identity } from "../contracts/api/clients.js";
import { hasCode } from "../contracts/errors/errors.js";
import { call, UNAUTHENTICATED } from "./base/api.js";
import { useLoad } from "./base/hooks.js";
import { switchLanguage, t } from "./base/language.js";
import { keepToken, Me, signOut, token } from "./base/session.js";
import { Empty, Loaded } from "./components/states.js";
import { menuOf } from "./menu.js";
import { SignIn } from "./pages/sign-in.js";

const GRANTS_EVERY_MS = 30_000;

function Shell({ me, languageButton }: { me: Identity; languageButton: VNode }): VNode {
  const entries = Object.entries(menuOf(me));
  const offered = entries.filter(([, { isOffered }]) => isOffered);
  const wanted = location.pathname.split("/")[1];
  const [current, page] = (wanted ? entries.find(([name]) => name === wanted) : offered[0]) ?? [];
  document.title = [page?.title, "Bureau"].filter(Boolean).join(" · ");
  return (
    <Me.Provider value={me}>
      <div class="shell">
        <header>
          <a class="brand" href="/">
            <img src="/console/icon.svg" alt="" />
            <span>
              Bureau<small>{me.team}</small>
            </span>
          </a>
          <nav>
            {offered.map(([name, { title }]) => (
              <a key={name} href={`/${name}`} aria-current={name === current ? "page" : undefined}>
                {title}
              </a>
            ))}
          </nav>
          <div class="account">
            <span class="who">
              {me.client}
              <small>{t(`Role: ${me.role}`, `角色：${me.role}`)}</small>
            </span>
            {languageButton}
            <button type="button" class="quiet" onClick={signOut}>
              {t("Sign out", "退出")}
            </button>
          </div>
        </header>
        <main>
          {page && !page.lacks ? (
            <page.Page key={location.pathname} />
          ) : (
            <Empty title={t(`The role ${me.role} cannot use this page`, `角色 ${me.role} 无法使用此页面`)}>
              {page && t(`It needs a grant: ${page.lacks}.`, `需要授权：${page.lacks}。`)}
            </Empty>
          )}
        </main>
      </div>
    </Me.Provider>
  );
}

export function App(): VNode {
  const [, redraw] = useReducer<number, unknown>((count) => count + 1, 0);
  const identity = useLoad(token() ?? "", async () => (token() ? call("clients.me", {}) : null), GRANTS_EVERY_MS);
  const isRefused = hasCode(identity.error, "UNAUTHENTICATED");
  const isSignedIn = Boolean(identity.value) && !isRefused;
  document.documentElement.lang = t("en", "zh-CN");

  useEffect(() => {
    addEventListener("popstate", redraw);
    return () => removeEventListener("popstate", redraw);
  }, []);
  useEffect(() => {
    if (isSignedIn) addEventListener(UNAUTHENTICATED, identity.reload, { once: true });
    return () => removeEventListener(UNAUTHENTICATED, identity.reload);
  }, [isSignedIn, identity.reload]);

  const languageButton = (
    <button type="button" class="quiet" lang={t("zh-CN", "en")} onClick={() => redraw(switchLanguage())}>
      {t("中文", "English")}
    </button>
  );
  const signIn = (given: string): void => {
    keepToken(given);
    location.reload();
  };
  if (!token() || isRefused) return <SignIn isRefused={isRefused} onToken={signIn} languageButton={languageButton} />;
  if (identity.value) return <Shell me={identity.value} languageButton={languageButton} />;
  return (
    <main>
      <Loaded from={identity}>{() => null}</Loaded>
    </main>
  );
}
