type Language = "en" | "zh";

const KEY = "bureau.language";

export let language: Language = (localStorage.getItem(KEY) ?? navigator.language).startsWith("zh") ? "zh" : "en";

export function switchLanguage(): void {
  language = language === "en" ? "zh" : "en";
  localStorage.setItem(KEY, language);
}

/** Both wordings stand side by side, so that neither can be missing. */
export function t(en: string, zh: string): string {
  return language === "zh" ? zh : en;
}
