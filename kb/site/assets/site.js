// Search, previews, enlarging a chart, and the choice of light or dark. Pages read well without it.
"use strict";
(() => {
  const root = document.documentElement;
  const top = new URL(root.dataset.top, location.href);
  const shards = [...Array(Number(root.dataset.shards)).keys()];
  root.classList.add("scripted");

  function make(html) {
    const template = document.createElement("template");
    template.innerHTML = html;
    return template.content.firstElementChild;
  }

  // Light and dark. Storage may be refused, as for a file in some browsers.

  try {
    root.dataset.theme = localStorage.getItem("kb-theme") ?? "";
  } catch {}

  function switchTheme() {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.dataset.theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
    try {
      localStorage.setItem("kb-theme", root.dataset.theme);
    } catch {}
  }

  // The data of previews and search comes in scripts, which call kb.receive.

  const asked = new Map();
  window.kb = { receive: (name, shard, data) => asked.get(`${name}-${shard}`).resolve(data) };

  function load(name, shard) {
    const key = `${name}-${shard}`;
    if (!asked.has(key)) {
      const entry = {};
      entry.promise = new Promise((resolve) => (entry.resolve = resolve));
      asked.set(key, entry);
      const script = document.createElement("script");
      script.src = new URL(`assets/${key}.js`, top);
      script.onerror = () => (asked.delete(key), entry.resolve([]));
      document.head.append(script);
    }
    return asked.get(key).promise;
  }

  const addressOf = (card) => new URL(card.path.split("/").map(encodeURIComponent).join("/"), top);

  // kb made a card's title, chips and summary, with every word of the note escaped.
  function describe(card, element) {
    element.innerHTML = `<p><span class="code"></span> <b>${card.title}</b> ${card.chips}</p><p class="aside">${card.summary}</p>`;
    element.querySelector(".code").textContent = card.code;
    return element;
  }

  // Previews

  let preview, pointedAt, timer;

  function hidePreview() {
    clearTimeout(timer);
    preview?.remove();
    pointedAt = null;
  }

  async function showPreview(link) {
    const path = (url) => decodeURIComponent(new URL(url, location.href).pathname);
    const wanted = path(link.getAttribute("href"));
    const card = (await load("cards", link.dataset.card)).find((c) => path(addressOf(c)) === wanted);
    if (!card || pointedAt !== link || wanted === path(location.href)) return;
    preview = describe(card, make('<div class="preview" role="tooltip"></div>'));
    document.body.append(preview);
    const at = link.getClientRects()[0];
    const fitsBelow = at.bottom + preview.offsetHeight + 16 < innerHeight;
    preview.style.top = `${Math.max(8, fitsBelow ? at.bottom + 8 : at.top - preview.offsetHeight - 8)}px`;
    preview.style.left = `${Math.max(8, Math.min(at.left, root.clientWidth - preview.offsetWidth - 8))}px`;
  }

  function considerPreview(event) {
    const link = event.target.closest?.("a[data-card]");
    if (link === pointedAt || event.pointerType === "touch") return;
    hidePreview();
    pointedAt = link;
    if (link) timer = setTimeout(() => showPreview(link), 250);
  }

  // Search

  const MOST_SHOWN = 30;
  const wordsOf = (text) =>
    text
      .normalize("NFKD")
      .replace(/[\u0300-\u036f]/g, "")
      .toLowerCase()
      .match(/[\u3040-\u9fff]|(?:(?![\u3040-\u9fff])[\p{L}\p{N}]){1,40}/gu) ?? [];

  // The cards that have every word, or a longer one that starts with it. A name counts most.
  async function hitsIn(shard, words) {
    const [cards, index] = await Promise.all([load("cards", shard), load("words", shard)]);
    const having = words.map((word) => {
      const places = new Map();
      for (const [known, found] of index) {
        if (!known.startsWith(word)) continue;
        for (const place of found) places.set(place, places.get(place) || known === word);
      }
      return places;
    });
    const matching = [...having[0].keys()].filter((place) => having.every((h) => h.has(place)));
    return matching.map((place) => {
      const card = cards[place];
      card.words ??= [card.name, card.summary].map((text) => ` ${wordsOf(text).join(" ")} `);
      const [name, summary] = card.words;
      let score = 40 * name.startsWith(` ${words.join(" ")} `) + 10 * name.includes(` ${words.join(" ")}`);
      words.forEach((word, n) => {
        score += 8 * name.includes(` ${word}`) + 3 * summary.includes(` ${word}`) + having[n].get(place);
      });
      return { card, score: score - name.length / 1000 };
    });
  }

  let searchDialog;

  function openSearch() {
    searchDialog ??= makeSearch();
    if (!searchDialog.open) searchDialog.showModal();
    searchDialog.querySelector("input").select();
  }

  function makeSearch() {
    const dialog = make(`<dialog class="search" aria-label="Search">
      <input type="text" placeholder="Search titles, codes and text" aria-label="Search" autocomplete="off" spellcheck="false" enterkeyhint="go">
      <p class="aside" role="status"></p><div class="results"></div></dialog>`);
    const [input, status, results] = dialog.children;
    let searching;
    async function search() {
      const typed = input.value;
      const words = wordsOf(typed);
      status.textContent = words.length ? "Searching…" : "";
      const hits = words.length ? (await Promise.all(shards.map((s) => hitsIn(s, words)))).flat() : [];
      if (typed !== input.value) return;
      const best = hits.sort((a, b) => b.score - a.score).slice(0, MOST_SHOWN);
      results.replaceChildren(
        ...best.map(({ card }) => Object.assign(describe(card, make("<a></a>")), { href: addressOf(card) })),
      );
      const total = `${hits.length.toLocaleString("en")} ${hits.length === 1 ? "note" : "notes"}`;
      if (words.length) status.textContent = hits.length ? total : "No note has all of those words.";
    }
    input.oninput = () => (searching = search());
    dialog.onkeydown = async (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step) {
        event.preventDefault();
        const stops = [input, ...results.children];
        stops[stops.indexOf(document.activeElement) + step]?.focus();
      } else if (event.key === "Enter" && event.target === input) {
        await searching;
        results.firstElementChild?.click();
      }
    };
    document.body.append(dialog);
    return dialog;
  }

  // Charts

  function enlarge(figure) {
    const dialog = make('<dialog class="enlarged picture" aria-label="The chart, enlarged"><button>Close</button></dialog>');
    dialog.append(figure.querySelector("svg").cloneNode(true));
    dialog.onclose = () => dialog.remove();
    document.body.append(dialog);
    dialog.showModal();
    dialog.querySelector(".subject")?.scrollIntoView({ block: "center", inline: "center" });
  }

  addEventListener("click", ({ target }) => {
    if (target.closest("a")) return;
    if (target.closest(".theme-button")) switchTheme();
    else if (target.closest(".search-button")) openSearch();
    else if (target.closest("figure.picture")) enlarge(target.closest("figure.picture"));
    else if (target.matches("dialog") || target.closest(".enlarged")) target.closest("dialog").close();
  });
  addEventListener("keydown", (event) => {
    const isShortcut = event.key === "/" || (event.key === "k" && (event.ctrlKey || event.metaKey));
    if (event.key === "Escape") hidePreview();
    if (isShortcut && !event.target.matches("input")) {
      event.preventDefault();
      openSearch();
    }
  });
  addEventListener("pointerover", considerPreview);
  addEventListener("focusin", considerPreview);
  addEventListener("scroll", () => preview?.isConnected && hidePreview());
})();
