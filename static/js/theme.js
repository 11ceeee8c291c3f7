// Light or dark: the system's choice until the user makes one, which is kept in a cookie.

const YEAR_SECONDS = 365 * 24 * 3600;
const root = document.documentElement;
const systemDark = matchMedia("(prefers-color-scheme: dark)");
const announce = () => document.dispatchEvent(new Event("themechange"));

export function remember(name, value) {
  document.cookie = `${name}=${value};path=/;max-age=${YEAR_SECONDS};samesite=lax`;
}

systemDark.addEventListener("change", announce);
document.addEventListener("click", ({ target }) => {
  if (target.id !== "theme") return;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : systemDark.matches;
  root.dataset.theme = dark ? "light" : "dark";
  remember("stoveops_theme", root.dataset.theme);
  announce();
});
