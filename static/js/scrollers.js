// A box that has to scroll takes the keyboard's focus, which not every browser gives it unasked.

const SCROLLERS = ".scroll, .task .reason, .outlook .notices";

export function markScrollers(root = document) {
  const overflows = (box) => box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight;
  for (const box of [...root.querySelectorAll(SCROLLERS)].filter(overflows)) box.tabIndex = 0;
}

addEventListener("resize", () => markScrollers());
markScrollers();
