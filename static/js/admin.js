// Django labels its search box with a picture alone.

const search = document.getElementById("searchbar");
if (search) search.ariaLabel = search.labels[0].querySelector("img").alt;
