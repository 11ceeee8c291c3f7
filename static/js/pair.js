// Takes a wall display's secret out of the address, and hands it to the server.

function pair() {
  const form = document.getElementById("pair");
  if (!location.hash || location.hash === "#content") return;
  form.elements.link.value = location.hash;
  history.replaceState(null, "", location.pathname);
  form.submit();
}

addEventListener("hashchange", pair);
pair();
