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
  const keyOf = (name, shard) => (shard === undefined ? name : `${name}-${shard}`);
  window.kb = { receive: (name, shard, data) => asked.get(keyOf(name, shard)).resolve(data) };

  function load(name, shard) {
    const key = keyOf(name, shard);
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

  const PAGE = 30;

  function resultFor(hit) {
    const link = Object.assign(describe(hit.card, make("<a></a>")), { href: addressOf(hit.card) });
    if (hit.sentence) {
      const mark = (text) => Object.assign(make("<mark></mark>"), { textContent: text });
      link.lastElementChild.replaceChildren(...hit.sentence.map((text, n) => (n % 2 ? mark(text) : text)));
    }
    return link;
  }

  function statusOf(found) {
    if (!found.total) return "No note has those words.";
    const total = `${found.total.toLocaleString("en")} ${found.total === 1 ? "note" : "notes"}`;
    return found.isPartial ? `No note has all of those words. ${total} with some of them:` : total;
  }

  // Its own scripts are loaded only if the reader searches.
  async function searcher() {
    const [words, start] = await Promise.all([load("words"), load("search")]);
    return start({ words, load, shards });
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
    const ready = searcher();
    let searching;
    async function showPage(found, typed, kept) {
      const hits = await found.next(PAGE);
      if (typed !== input.value) return;
      const links = hits.map(resultFor);
      results.replaceChildren(...kept, ...links);
      status.textContent = statusOf(found);
      if (kept.length) links[0]?.focus();
      if (kept.length + hits.length < found.total) {
        const more = results.appendChild(make("<button>Show more</button>"));
        more.addEventListener("click", () => showPage(found, typed, [...kept, ...links]), { once: true });
      }
    }
    async function search() {
      const typed = input.value;
      status.textContent = typed.trim() ? "Searching…" : "";
      if (!typed.trim()) return results.replaceChildren();
      const find = await ready;
      await new Promise((resolve) => setTimeout(resolve)); // so that a quick typist waits only once
      if (typed === input.value) await showPage(await find(typed), typed, []);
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
