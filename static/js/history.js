// An import's page: follow its progress, and ask before undoing it.

const POLL_MS = 1000;

async function follow(bar) {
  try {
    const response = await fetch(bar.dataset.source);
    const run = response.redirected || response.status === 404 ? {} : await response.json();
    if (!run.busy) return location.reload();
    bar.value = run.progress;
    document.querySelector("h1 + .badge").textContent = run.state;
  } catch {
    // The server is restarting, or the network is down. The next poll tells what became of it.
  }
  setTimeout(follow, POLL_MS, bar);
}

document.querySelectorAll("progress[data-source]").forEach(follow);

for (const form of document.querySelectorAll("form[data-confirm]")) {
  form.addEventListener("submit", (event) => {
    if (!confirm(form.dataset.confirm)) event.preventDefault();
  });
}
