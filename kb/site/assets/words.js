// Words and stems, as `kb search` has them: see kb/folding.py. A test holds the two to the same.
"use strict";
(() => {
  const UNSPACED =
    "\\u0e00-\\u0eff\\u1000-\\u109f\\u1780-\\u17ff\\u3005\\u3040-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7a3\\uf900-\\ufaff\\u{20000}-\\u{3ffff}";
  const LETTER = `(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\u0900-\\u0963\\u0971-\\u0dff\\u0f71-\\u0fbc])`;
  const WORD = new RegExp(`${LETTER}+|[${UNSPACED}]`, "gu");
  const IGNORED =
    /[\u00ad\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed\u200c\u200d\u2060\ufe00-\ufe0f]/g;
  const SPELLINGS = {
    ...{ ł: "l", ø: "o", đ: "d", ð: "d", þ: "th", æ: "ae", œ: "oe", ı: "i", ħ: "h", ß: "ss", ς: "σ" },
    ...{ й: "й", "‘": "'", "’": "'", "‐": "-", "‑": "-", "–": "-", "−": "-" },
  };
  const COMMON = new Set(
    `a about also an and any are as at be been being but by can could did do does for from had has have
    how i if in into is it its may me my no not of on or our s should so some such than that the their
    them then there these they this those to us was we were what when where which who why will with
    would you your`.split(/\s+/),
  );

  function foldCharacter(character) {
    const parts = () => [...character.normalize("NFKD").toLowerCase().replace(IGNORED, "")];
    return SPELLINGS[character.toLowerCase()] ?? parts().map((part) => SPELLINGS[part] ?? part).join("").normalize("NFC");
  }

  const composed = (text) => text.replace(/[\uff61-\uff9f]+/g, (run) => run.normalize("NFKC")).normalize("NFC");
  const fold = (text) => composed(text).replace(/[^\0-\x7f]/gu, foldCharacter).toLowerCase();
  const split = (text) => (/^[a-z0-9]+$/.test(text) ? [text] : (fold(text).match(WORD) ?? []));

  // The words of a text as it is written, each with its place and its folded form.
  function* placed(text) {
    const written = new RegExp(`(?:${LETTER}|${IGNORED.source})+|[${UNSPACED}]`, "gu");
    for (const match of text.matchAll(written)) {
      for (const word of split(match[0])) yield { word, start: match.index, end: match.index + match[0].length };
    }
  }

  // Porter's stemmer (1980), with the two later rules, for -bli and -logi, that SQLite has too.

  const pairs = (text) => text.split(" ").map((pair) => pair.split(":"));
  const STEP_2 = pairs(
    "ational:ate tional:tion enci:ence anci:ance izer:ize logi:log bli:ble alli:al entli:ent eli:e ousli:ous ization:ize ation:ate ator:ate alism:al iveness:ive fulness:ful ousness:ous aliti:al iviti:ive biliti:ble",
  );
  const STEP_3 = pairs("icate:ic ative: alize:al iciti:ic ical:ic ful: ness:");
  const STEP_4 = pairs("al: ance: ence: er: ic: able: ible: ant: ement: ment: ent: ion: ou: ism: ate: iti: ous: ive: ize:");

  // A word as consonants and vowels. A y after a consonant is a vowel.
  const shapeOf = (word) =>
    [...word].reduce((shape, c) => shape + ("aeiou".includes(c) || (c === "y" && shape.endsWith("c")) ? "v" : "c"), "");
  const measure = (word) => shapeOf(word).split("vc").length - 1;
  const hasVowel = (word) => shapeOf(word).includes("v");
  const endsShort = (word) => shapeOf(word).endsWith("cvc") && !/[wxy]$/.test(word);

  // Only the first ending that the word has is tried.
  function replaced(word, endings, isAllowed) {
    const [ending, replacement] = endings.find(([ending]) => word.length > ending.length && word.endsWith(ending)) ?? [];
    const base = ending && word.slice(0, -ending.length);
    return ending && isAllowed(base, ending) ? base + replacement : word;
  }

  function withoutTense(word) {
    if (/.eed$/.test(word)) return measure(word.slice(0, -3)) ? word.slice(0, -1) : word;
    const base = word.replace(/(?:ed|ing)$/, "");
    if (base === word || !hasVowel(base)) return word;
    if (/.(?:at|bl|iz)$/.test(base)) return `${base}e`;
    if (/([^aeioulsz])\1$/.test(base)) return base.slice(0, -1);
    return measure(base) === 1 && endsShort(base) ? `${base}e` : base;
  }

  function stem(word) {
    if (!/^[a-z]{3,64}$/.test(word)) return word;
    word = withoutTense(replaced(word, pairs("sses:ss ies:i ss:ss s:"), () => true));
    word = replaced(word, [["y", "i"]], hasVowel);
    word = replaced(replaced(word, STEP_2, measure), STEP_3, measure);
    word = replaced(word, STEP_4, (base, ending) => measure(base) > 1 && (ending !== "ion" || /[st]$/.test(base)));
    word = replaced(word, [["e", ""]], (base) => measure(base) > 1 || (measure(base) === 1 && !endsShort(base)));
    return word.endsWith("ll") && measure(word) > 1 ? word.slice(0, -1) : word;
  }

  kb.receive("words", undefined, { fold, split, placed, stem, LETTER, isCommon: (word) => COMMON.has(word) });
})();
