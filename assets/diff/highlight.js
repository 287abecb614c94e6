// Colours comments, strings, numbers and keywords. It knows families of languages, not their grammars.

/** @typedef {{from: number, to: number, kind: string}} Span a stretch of a line, and its class */

const keywords = new Set(
  `abstract and as assert async await break case catch chan class const continue def default defer del do done elif else end enum esac
  except export extends extern fi final finally fn for from fun func function go goto if impl implements import in inline instanceof interface
  is lambda let local match mod module mut namespace new not or override package pass private protected pub public raise range readonly return
  select static struct super switch synchronized template then throw throws trait try type typedef typeof unsafe until use using val var
  virtual void when where while with yield`.split(/\s+/),
);
const sqlKeywords = new Set(
  `add alter and as by case create default delete drop else end exists from group having if in index inner insert into is join key left
  limit not on or order primary references select set table then union unique update values when where with`.split(/\s+/),
);
const constants = new Set("true false null nil undefined True False None self this iota".split(" "));

/**
 * @typedef {object} Family
 * @property {string} names its files' extensions, or whole names
 * @property {string} [comment] a pattern for what begins a comment that runs to the line's end
 * @property {[open: string, close: string, kind: string][]} blocks what may span lines
 * @property {(word: string) => boolean} [isKeyword]
 */

/** @type {[string, string, string]} */
const starred = ["/*", "*/", "comment"];
/** @param {string} word */
const common = (word) => keywords.has(word);

/** @type {Family[]} */
const families = [
  { names: "go js mjs cjs jsx ts tsx mts", comment: "//", blocks: [starred, ["`", "`", "string"]], isKeyword: common },
  { names: "c h cc cpp hpp cs java kt kts scala swift rs dart php m mm proto thrift groovy gradle", comment: "//", blocks: [starred], isKeyword: common },
  { names: "py pyi", comment: "#", blocks: [['"""', '"""', "string"], ["'''", "'''", "string"]], isKeyword: common },
  { names: "sh bash zsh rb pl r ex exs tf makefile dockerfile", comment: "(?<!\\S)#", blocks: [], isKeyword: common },
  { names: "yml yaml toml ini conf cfg env properties", comment: "(?<!\\S)#", blocks: [] },
  { names: "json jsonc json5", comment: "//", blocks: [starred] },
  { names: "css scss less", blocks: [starred] },
  { names: "sql", comment: "--", blocks: [starred], isKeyword: (word) => sqlKeywords.has(word.toLowerCase()) },
  { names: "lua", comment: "--", blocks: [], isKeyword: common },
  { names: "html htm xml svg vue svelte", blocks: [["<!--", "-->", "comment"]] },
];

/**
 * Returns what finds the spans of a file's lines, given in order. It remembers a comment or a string that a line leaves open.
 * @param {string} path
 * @returns {(text: string) => Span[]}
 */
export function highlighter(path) {
  const name = path.toLowerCase().split(/[./]/).at(-1) ?? "";
  const family = families.find((f) => f.names.split(" ").includes(name));
  if (!family) return () => [];
  const never = "(?!)";
  const openers = family.blocks.map(([open]) => open.replaceAll("*", "\\*")).join("|") || never;
  const quoted = name === "rs" ? `"(?:\\\\.|[^"\\\\])*"|'(?:\\\\.|[^'\\\\])'` : `"(?:\\\\.|[^"\\\\])*"|'(?:\\\\.|[^'\\\\])*'`;
  const tag = family.names.includes("html") ? "</?[\\w:-]+" : never;
  const token = new RegExp(
    `(?<block>${openers})|(?<comment>${family.comment ?? never}.*)|(?<string>${quoted})|(?<number>\\b\\d[\\w.]*)|(?<keyword>${tag})|(?<word>[A-Za-z_$][\\w$]*)`, "g");
  /** @type {[string, string, string] | undefined} */
  let open;

  return (text) => {
    /** @type {Span[]} */
    const spans = [];
    for (let at = 0, from = 0; at < text.length || open; ) {
      if (open) {
        const close = text.indexOf(open[1], at);
        at = close < 0 ? text.length : close + open[1].length;
        spans.push({ from, to: at, kind: open[2] });
        if (close < 0) break;
        open = undefined;
      }
      token.lastIndex = at;
      const match = token.exec(text);
      if (!match) break;
      const [found] = match;
      [from, at] = [match.index, token.lastIndex];
      let kind = Object.entries(match.groups ?? {}).find(([, value]) => value !== undefined)?.[0] ?? "";
      if (kind === "block") {
        open = family.blocks.find(([opener]) => opener === found);
        continue;
      }
      if (kind === "word") kind = family.isKeyword?.(found) ? "keyword" : constants.has(found) ? "number" : text[at] === "(" ? "call" : "";
      if (kind) spans.push({ from, to: at, kind });
    }
    return spans;
  };
}
