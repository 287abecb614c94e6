// Finds the words in which a removed line and the line that replaced it differ.

/** @typedef {import("./highlight.js").Span} Span */

/** How far ahead a removed line looks for the added one that it became. */
const reach = 6;
/** Lines that share less than this are not versions of each other. */
const leastLikeness = 0.4;
const mostWords = 300;

/**
 * Chinese has no spaces, so each of its characters is a word.
 * @param {string} text
 */
const wordsOf = (text) => text.match(/\p{Script=Han}|(?:(?!\p{Script=Han})[\p{L}\p{N}_])+|\s+|[^]/gu) ?? [];

/**
 * Compares two lines by their longest common run of words.
 * @param {string} before
 * @param {string} after
 * @returns {{likeness: number, spans: [Span[], Span[]]}}
 */
function compare(before, after) {
  const [a, b] = [wordsOf(before), wordsOf(after)];
  /** @type {[Span[], Span[]]} */
  const spans = [[], []];
  if (Math.max(a.length, b.length) > mostWords) return { likeness: 0, spans };
  const width = b.length + 1;
  const common = new Uint16Array((a.length + 1) * width);
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      common[i * width + j] = a[i] === b[j] ? common[(i + 1) * width + j + 1] + 1 : Math.max(common[(i + 1) * width + j], common[i * width + j + 1]);
    }
  }
  const offsets = [0, 0];
  /** @type {(side: number, word: string) => void} */
  const mark = (side, word) => {
    const last = spans[side].at(-1);
    const joins = last && ![before, after][side].slice(last.to, offsets[side]).trim();
    if (joins) last.to = offsets[side] + word.length;
    else spans[side].push({ from: offsets[side], to: offsets[side] + word.length, kind: "changed" });
    offsets[side] += word.length;
  };
  let shared = 0;
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    if (a[i] === b[j]) {
      shared += a[i].trim().length;
      offsets[0] += a[i++].length;
      offsets[1] += b[j++].length;
    } else if (j === b.length || (i < a.length && common[(i + 1) * width + j] >= common[i * width + j + 1])) {
      mark(0, a[i++]);
    } else {
      mark(1, b[j++]);
    }
  }
  return { likeness: (2 * shared) / Math.max(1, (before + after).replace(/\s/g, "").length), spans };
}

/**
 * Returns the changed words of each line of a hunk that has a counterpart.
 * @template {{old?: number, new?: number, text: string}} Line
 * @param {Line[]} lines
 * @returns {Map<Line, Span[]>}
 */
export function changedWords(lines) {
  const found = new Map();
  for (let i = 0; i < lines.length; ) {
    const [removed, added] = [/** @type {Line[]} */ ([]), /** @type {Line[]} */ ([])];
    while (i < lines.length && !lines[i].new) removed.push(lines[i++]);
    while (i < lines.length && !lines[i].old) added.push(lines[i++]);
    if (!removed.length && !added.length) i++;
    // As many lines as before are most likely the same lines, and one for one leaves no doubt.
    const least = removed.length !== added.length ? leastLikeness : removed.length > 1 ? leastLikeness / 2 : Number.MIN_VALUE;
    let next = 0;
    for (const line of removed) {
      const tries = added.slice(next, next + reach).map((other) => compare(line.text, other.text));
      const best = tries.reduce((index, one, k) => (one.likeness > tries[index].likeness ? k : index), 0);
      if (!tries.length || tries[best].likeness < least) continue;
      found.set(line, tries[best].spans[0]).set(added[next + best], tries[best].spans[1]);
      next += best + 1;
    }
  }
  return found;
}
