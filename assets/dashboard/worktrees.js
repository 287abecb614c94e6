// The git worktrees that topics have on the disk.

import { h } from "../ui/dom.js";
import { t } from "../ui/page.js";
import { getWorktrees } from "./api.js";
import { heading, lines, moment, table } from "./widgets.js";

/** @import { Worktree } from "./api.js" */

/** @param {Worktree[]} trees */
function size(trees) {
  let [amount, units] = [trees.reduce((sum, tree) => sum + tree.bytes, 0) / 1024, ["KB", "MB", "GB"]];
  while (units.length > 1 && amount >= 1024) [amount, units] = [amount / 1024, units.slice(1)];
  return `${trees.some((tree) => tree.atLeast) ? "> " : ""}${amount.toFixed(1)} ${units[0]}`;
}

/** @param {Worktree} tree */
const where = (tree) => (tree.host ? `${tree.host}:${tree.dir}` : tree.dir);

/** @param {Worktree} tree */
const row = (tree) => ({
  key: where(tree),
  cells: [
    lines(tree.branch, where(tree)),
    tree.kept ? h("span", { class: "badge orange" }, t("已保留", "Kept")) : h("span", { class: "badge green" }, t("使用中", "In use")),
    tree.title || "—",
    size([tree]),
    moment(tree.made),
  ],
});

/** @type {import("./widgets.js").Page<Worktree[]>} */
export const worktrees = {
  title: () => t("工作树", "Worktrees"),
  icon: "branch",
  follows: ["worktree"], // not each change of a session, since every fetch counts the files
  load: getWorktrees,
  draw(trees) {
    const kept = trees.filter((tree) => tree.kept);
    return [
      heading(worktrees.title(), trees.length > 0 && h("span", { class: "muted" }, t(`共 ${size(trees)}`, `${size(trees)} in all`))),
      kept.length > 0 &&
        h(
          "p",
          { class: "notice" },
          t(
            `已关闭的话题保留了 ${kept.length} 个，共 ${size(kept)}。在那个话题里恢复会话，或发送 /merge、/pr、/discard。`,
            `Closed topics have kept ${kept.length}, with ${size(kept)}. In such a topic, resume the session or send /merge, /pr or /discard.`,
          ),
        ),
      table(
        [t("分支", "Branch"), t("状态", "State"), t("话题", "Topic"), t("大小", "Size"), t("创建于", "Made")],
        trees.map(row),
        t("还没有工作树。在话题里发送 /worktree 就会创建一个。", "There is no worktree. /worktree in a topic makes one."),
      ),
    ];
  },
};
