// Closes the masthead's menus, and remembers which battery this browser last looked at.

import { remember } from "./theme.js";

const openMenus = () => [...document.querySelectorAll(".menu[open]")];

for (const leaving of ["pointerdown", "focusin"]) {
  document.addEventListener(leaving, ({ target }) => {
    for (const menu of openMenus()) menu.open = menu.contains(target);
  });
}
document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  for (const menu of openMenus()) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});

// Also on focus, so that each window of a console keeps to its own battery.
function rememberBattery() {
  const slug = document.querySelector(".masthead [data-battery]")?.dataset.battery;
  if (slug) remember("stoveops_battery", slug);
}
addEventListener("focus", rememberBattery);
rememberBattery();
