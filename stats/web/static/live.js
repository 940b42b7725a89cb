// Keeps the list of live games fresh. Everything else on the site works without scripts.
const live = document.getElementById("live");

async function refresh() {
  try {
    if (!document.hidden && !live.querySelector(":focus-visible")) {
      const answer = await fetch(live.dataset.source);
      if (answer.ok) live.innerHTML = await answer.text();
      live.classList.toggle("stale", !answer.ok);
    }
  } catch {
    live.classList.add("stale");
  }
  setTimeout(refresh, 3000);
}

if (live) setTimeout(refresh, 3000);
