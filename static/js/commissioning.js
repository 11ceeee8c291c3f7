// Follow a commissioning's progress, and show its report when it ends.

const POLL_MS = 1000;
const card = document.querySelector("[data-progress]");

async function poll() {
  try {
    const response = await fetch(card.dataset.progress);
    if (response.redirected) return location.reload(); // to the login page
    const { working, stage, share } = await response.json();
    if (!working) return location.reload();
    card.querySelector("label").textContent = stage;
    card.querySelector("progress").value = share;
  } catch {
    card.querySelector("progress").removeAttribute("value"); // unknown, until the server is back
  }
  setTimeout(poll, POLL_MS);
}

if (card) poll();
