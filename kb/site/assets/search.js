// Which notes answer a query, in what order, and with which sentence. kb/site/search.py writes the data.
"use strict";
kb.receive("search", undefined, async ({ words, load, shards }) => {
  const [END_OF_NAME, END_OF_PART, FIRST_CODE] = [" ", "!", 0x23];
  const [SATURATION, LENGTH_WEIGHT, TITLE_WEIGHT, FIELD_WEIGHT] = [1.2, 0.75, 3, 2];
  const [EXACT_FORM, SIDE_BY_SIDE] = [0.3, 0.6];
  const [SENTENCE, LEAD] = [170, 40]; // characters of a result's sentence, and before its first match

  // Each shard spells a word as one character of its own.
  const codeAt = (position, code = FIRST_CODE + position) => String.fromCodePoint(code < 0xd800 ? code : code + 0x800);
  const indexes = (await Promise.all(shards.map((shard) => load("words", shard)))).map((data, shard) => ({
    shard,
    vocabulary: data.vocabulary?.split(" ") ?? [],
    streams: data.notes ?? [],
  }));
  const streams = indexes.flatMap((index) => index.streams);
  const meanLength = streams.reduce((sum, stream) => sum + stream.length, 0) / streams.length;
  const rarity = (notes) => Math.log(1 + (streams.length - notes + 0.5) / (notes + 0.5));
  const escaped = (text) => [...text].map((c) => `\\u{${c.codePointAt(0).toString(16)}}`).join("");

  // Queries

  // A test of whether a word of a note counts as this one of the query.
  function formsOf(word, { isExact, isPrefix }) {
    const stem = words.stem(word);
    const shared = isExact || word.length < 3 ? word : stem.slice(0, Math.max(stem.length - 2, 2));
    const hasStem = (other) => !isExact && word.length > 2 && other.startsWith(shared) && words.stem(other) === stem;
    return (other) => other === word || (isPrefix && other.startsWith(word)) || hasStem(other);
  }

  // The last word counts as a prefix while it is being typed.
  function readQuery(typed) {
    const [wanted, unwanted] = [[], []];
    const pieces = [...typed.matchAll(/(-(?=["“”\p{L}]))?(?:["“”]([^"“”]*)["“”](\*?)|([^\s"“”]+))/gu)].slice(0, 50);
    let joins = false;
    for (const piece of pieces) {
      const [whole, minus, phrase, , word] = piece;
      if (whole === "OR" && wanted.length) {
        joins = true;
        continue;
      }
      const term = { written: phrase ?? word, isQuoted: Boolean(phrase), words: words.split(phrase ?? word) };
      if (!term.words.length && !phrase?.trim()) continue;
      const isPrefix = whole.endsWith("*") || (!phrase && !minus && piece.index + whole.length === typed.length);
      const isLast = (n) => n === term.words.length - 1;
      term.tests = term.words.map((w, n) => formsOf(w, { isExact: phrase || whole.endsWith("*") || !isLast(n), isPrefix: isPrefix && isLast(n) }));
      term.isCommon = !phrase && term.words.every(words.isCommon);
      term.needsText = term.isQuoted && !whole.endsWith("*") && /[^\p{L}\p{N}\p{M}]/u.test(phrase);
      if (minus) unwanted.push(term);
      else if (joins) wanted.at(-1).push(term);
      else wanted.push([term]);
      joins = false;
    }
    return wanted.length ? { wanted, unwanted } : { wanted: unwanted.map((term) => [term]), unwanted: [] };
  }

  // A pattern for a term in the streams of one shard, and the codes of its words as they were typed.
  function spelt(term, { vocabulary }) {
    const classes = term.tests.map((test) => {
      let codes = "";
      vocabulary.forEach((word, position) => test(word) && (codes += codeAt(position)));
      return `[${escaped(codes)}]`;
    });
    const positions = term.words.map((word) => vocabulary.indexOf(word));
    const exact = positions.includes(-1) ? "\n" : positions.map((position) => codeAt(position)).join("");
    return { source: classes.join(""), pattern: new RegExp(classes.join(""), "gu"), exact };
  }

  // Ranking

  function weightedCount(stream, pattern, isCounted) {
    if (!isCounted || pattern.test("")) return Number(stream.search(pattern) >= 0);
    const fields = stream.indexOf(END_OF_PART);
    const body = stream.indexOf(END_OF_PART, fields + 1);
    let count = 0;
    for (pattern.lastIndex = 0; pattern.test(stream); ) {
      count += pattern.lastIndex <= fields ? TITLE_WEIGHT : pattern.lastIndex <= body ? FIELD_WEIGHT : 1;
    }
    return count;
  }

  function rank({ wanted, unwanted }) {
    const terms = wanted.flat();
    const telling = terms.some((term) => !term.isCommon) ? terms.filter((term) => !term.isCommon) : terms;
    const notes = indexes.flatMap((index) => {
      const spellings = new Map([...terms, ...unwanted].map((term) => [term, spelt(term, index)]));
      const pairs = telling.slice(1).map((term, n) => new RegExp(spellings.get(telling[n]).source + spellings.get(term).source, "u"));
      const phrase = wanted.map(([term]) => spellings.get(term).exact).join("");
      return index.streams.map((stream, position) => {
        const counts = new Map();
        for (const [term, { pattern }] of spellings) counts.set(term, weightedCount(stream, pattern, telling.includes(term)));
        return { shard: index.shard, position, stream, counts, spellings, pairs, phrase };
      });
    });
    const rarities = telling.map((term) => rarity(notes.filter((note) => note.counts.get(term)).length));
    const allowed = notes.filter((note) => !unwanted.some((term) => !term.needsText && note.counts.get(term)));
    const complete = allowed.filter((note) => wanted.every((options) => options.some((term) => note.counts.get(term))));
    const hits = complete.length ? complete : allowed.filter((note) => terms.some((term) => !term.isCommon && note.counts.get(term)));
    for (const hit of hits) hit.score = scoreOf(hit, telling, rarities) + 1e6 * tierOf(hit, wanted);
    return { hits: hits.sort((a, b) => b.score - a.score), isPartial: !complete.length, telling, rarities };
  }

  function scoreOf({ stream, counts, spellings, pairs }, telling, rarities) {
    const damping = SATURATION * (1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * stream.length) / meanLength);
    return telling.reduce((score, term, n) => {
      const count = counts.get(term);
      if (!count) return score;
      const share = (count * (SATURATION + 1)) / (count + damping) + EXACT_FORM * stream.includes(spellings.get(term).exact);
      const together = n > 0 && pairs[n - 1].test(stream) ? SIDE_BY_SIDE * Math.min(rarities[n - 1], rarities[n]) : 0;
      return score + share * rarities[n] + together;
    }, 0);
  }

  // What outranks any score: being the title or a name, having the words there, and having the phrase.
  function tierOf({ stream, spellings, phrase }, wanted) {
    const names = stream.slice(0, stream.indexOf(END_OF_PART)).split(END_OF_NAME);
    const isTitled = names.some((name) => wanted.every((options) => options.some((term) => name.search(spellings.get(term).pattern) >= 0)));
    const isLong = wanted.length > 3; // then the phrase says more than a title does
    return 8 * names.includes(phrase) + (isLong ? 1 : 2) * isTitled + (isLong ? 2 : 1) * stream.includes(phrase);
  }

  // Sentences

  function hasExactly(term, texts) {
    const written = words.fold(term.written).trim().split(/\s+/).map(escaped).join("[\\s-]+");
    const edge = (look, character) => (new RegExp(words.LETTER, "u").test(character) ? `(${look}${words.LETTER})` : "");
    const pattern = new RegExp(edge("?<!", term.written.trim().at(0)) + written + edge("?!", term.written.trim().at(-1)), "u");
    return texts.some((text) => pattern.test(words.fold(text)));
  }

  // The stretch of a text with the rarest terms, in parts of which every second is a match.
  function sentenceIn(text, telling, rarities) {
    const found = [...words.placed(text.slice(0, 200_000))];
    const matches = found.flatMap(({ start }, at) => {
      const term = telling.findIndex(({ tests }) => tests.length && tests.every((test, n) => found[at + n] && test(found[at + n].word)));
      return term < 0 ? [] : [{ term, start, end: found[at + telling[term].tests.length - 1].end }];
    });
    let best = { weight: 0 };
    matches.forEach(({ start }, first) => {
      const within = matches.slice(first, first + 30).filter((match) => match.start < start + SENTENCE - LEAD);
      const firsts = within.filter((match) => match === within.find(({ term }) => term === match.term));
      const weight = firsts.reduce((sum, { term }) => sum + rarities[term], 0) * (1 - (firsts.at(-1).start - start) / 1e6);
      if (weight > best.weight) best = { weight, within };
    });
    if (!best.within) return best;
    const first = best.within[0].start;
    let from = first <= LEAD ? 0 : Math.min(text.indexOf(" ", first - LEAD) + 1 || first, first);
    const parts = [from ? "…" : ""];
    const end = from + SENTENCE + text.slice(from + SENTENCE).match(/^\S{0,20}/)[0].length;
    for (const match of best.within) {
      if (match.start < from) continue;
      parts.push(parts.pop() + text.slice(from, match.start), text.slice(match.start, match.end), "");
      from = match.end;
    }
    parts.push(parts.pop() + text.slice(from, end) + (end < text.length ? "…" : ""));
    return { weight: best.weight, parts };
  }

  async function withTexts(hit) {
    const card = (await load("cards", hit.shard))[hit.position];
    return { card, texts: (card && (await load("texts", card.texts))[card.path]) ?? [], hit };
  }

  return async (typed) => {
    const query = readQuery(typed);
    let { hits, isPartial, telling, rarities } = query.wanted.length ? rank(query) : { hits: [] };
    if ([...query.wanted.flat(), ...query.unwanted].some((term) => term.needsText)) {
      const passes = ({ card, texts, hit }) => {
        const title = new DOMParser().parseFromString(card.title, "text/html").body.textContent;
        const has = (term) => hit.counts.get(term) && (!term.needsText || hasExactly(term, [title, ...texts]));
        const isWanted = isPartial ? telling.some(has) : query.wanted.every((options) => options.some(has));
        return isWanted && !query.unwanted.some(has);
      };
      hits = (await Promise.all(hits.map(withTexts))).filter(passes).map(({ hit }) => hit);
    }
    const total = hits.length;
    async function next(count) {
      const loaded = await Promise.all(hits.splice(0, count).map(withTexts));
      return loaded.filter(({ card }) => card).map(({ card, texts }) => {
        const sentences = texts.map((text) => sentenceIn(text, telling, rarities));
        return { card, sentence: sentences.reduce((a, b) => (b.weight > a.weight + 1e-3 ? b : a), { weight: -1 }).parts };
      });
    }
    return { total, isPartial, next };
  };
});
