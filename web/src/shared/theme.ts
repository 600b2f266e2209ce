export const themes = ["auto", "light", "dark", "sunlight"] as const;
export type Theme = (typeof themes)[number];

const key = "baton.theme";

export function savedTheme(): Theme {
  return themes.find((theme) => theme === localStorage.getItem(key)) ?? "auto";
}

/** applyTheme shows the page in a theme, by default the last one chosen, and remembers it. */
export function applyTheme(theme = savedTheme()) {
  localStorage.setItem(key, theme);
  document.documentElement.dataset.theme = theme;
}
