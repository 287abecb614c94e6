// What a browser without the current secret is shown.

import { fill, h } from "./dom.js";
import { preferredLang, setLang, t } from "./page.js";

setLang(preferredLang());

const dashboard = [
  h("p", {}, t("它已被新的链接替换，或者没有复制完整。", "It was replaced by a new one, or it was not copied whole.")),
  h("p", {}, t("在运行 botmux 的机器上执行下面的命令，再打开它打印的链接：", "Run this on the machine where botmux runs, and open the link that it prints:")),
  h("pre", {}, "botmux dashboard"),
];
const demo = h("p", {}, t("每次演示都有自己的链接。请打开 botmux demo 打印的完整链接。", "Each demo has a link of its own. Open the whole link that botmux demo printed."));

fill(
  document.body,
  h("span", { class: "brand" }, "botmux"),
  h("h1", {}, t("这个链接已失效", "This link no longer works")),
  document.body.dataset.page === "demo" ? demo : dashboard,
);
