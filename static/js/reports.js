// The report's Print button. It is listened for here, since each refresh may replace it.

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-prints]")) print();
});
