// Light or dark: the system's choice until the user makes one, which is kept in a cookie.

const YEAR_SECONDS = 365 * 24 * 3600;
const root = document.documentElement;
const systemDark = matchMedia("(prefers-color-scheme: dark)");
const announce = () => document.dispatchEvent(new Event("themechange"));

systemDark.addEventListener("change", announce);
document.getElementById("theme").addEventListener("click", () => {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : systemDark.matches;
  root.dataset.theme = dark ? "light" : "dark";
  document.cookie = `stoveops_theme=${root.dataset.theme};path=/;max-age=${YEAR_SECONDS}`;
  announce();
});
