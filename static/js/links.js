// Keeps the tag page current, and says so when it cannot.

const REFRESH_MS = 1000;
const TIMEOUT_MS = 5000;

const link = document.getElementById("link");

async function refresh() {
  try {
    // A redirect is the login page.
    const options = { redirect: "error", signal: AbortSignal.timeout(TIMEOUT_MS) };
    const response = await fetch(link.dataset.url, options);
    if (!response.ok) throw new Error(response.statusText);
    link.innerHTML = await response.text();
    document.getElementById("unreachable").hidden = true;
  } catch {
    document.getElementById("unreachable").hidden = false;
  }
  setTimeout(refresh, REFRESH_MS);
}

if (link) setTimeout(refresh, REFRESH_MS);
