// Things to try. Without a real model, each carries the script that stands in for one.

import { h } from "../ui/dom.js";
import { t } from "../ui/page.js";
import { hasTopics, others, state } from "./state.js";

/** @import { Chat } from "./state.js" */
/** @typedef {{emoji: string, title: string, about: string, prompt: string, script?: string}} Idea */

const tour = () =>
  t(
    "**greeter** 是一个打招呼的小脚本，一共三个文件：\\n\\n| 文件 | 作用 |\\n|---|---|\\n| `greet.sh` | 向传入的名字问好 |\\n| `test.sh` | 两个测试，其中一个没通过 |\\n| `README.md` | 用法 |\\n\\n不传名字时，它会输出 `Hello, !`。加个默认值就能修好：\\n\\n```sh\\necho \"Hello, ${1:-world}!\"\\n```",
    "**greeter** is a tiny script that says hello. It has three files:\\n\\n| File | Purpose |\\n|---|---|\\n| `greet.sh` | Greets the name that it is given |\\n| `test.sh` | Two tests, one of which fails |\\n| `README.md` | How to use it |\\n\\nWithout a name it prints `Hello, !`. A default would fix that:\\n\\n```sh\\necho \"Hello, ${1:-world}!\"\\n```",
  );

/** @returns {Idea[]} */
const turns = () => [
  {
    emoji: "💬",
    title: t("看卡片实时刷新", "Watch a card stream"),
    about: t("卡片跟着 CLI 刷新，答案另发一条", "It follows the CLI; the answer is a new message"),
    prompt: t("介绍一下这个项目", "Give me a tour of this project"),
    script: `[[slow 70ms]] [[say ${tour()}]]`,
  },
  {
    emoji: "🔐",
    title: t("批准一条命令", "Approve a command"),
    about: t("看清要执行什么，再点允许或拒绝", "See exactly what would run, then allow or deny"),
    prompt: t("跑一下测试，告诉我结果", "Run the tests and tell me how they went"),
    script: `[[say ${t("我来运行测试脚本。", "I will run the test script.")}]] [[run sh test.sh]]`,
  },
  {
    emoji: "🙋",
    title: t("回答它的提问", "Answer its question"),
    about: t("选项变成按钮，也可以自己写", "Options become buttons, and free text works too"),
    prompt: t("先问问我想用哪种问候语", "Ask me which greeting I would like"),
    script: `[[ask ${t("用哪种问候语？", "Which greeting should it use?")} | Hello | 你好 | Hola]]`,
  },
];

/** @returns {Idea} */
const handOff = () => ({
  emoji: "🤝",
  title: t("两个机器人协作", "Let two bots work together"),
  about: t("Coder 在同一话题里把活交给 Reviewer", "Coder hands over to Reviewer in the same topic"),
  prompt: t("用 botmux send 请 Reviewer 看看 greet.sh", "Use botmux send to ask Reviewer to look at greet.sh"),
  script: `[[run botmux send --mention Reviewer "${t("请看看 greet.sh", "Please look at greet.sh")}"]] [[say ${t("已经交给 Reviewer。", "Reviewer has it now.")}]]`,
});

/** @returns {Idea[]} */
const commands = () => [
  {
    emoji: "⏰",
    title: t("建一个定时任务", "Schedule a task"),
    about: t("用大白话说时间，到点在原处执行", "It fires in the place where you set it"),
    prompt: t("/schedule 1分钟后 提醒我喝水", "/schedule 1m remind me to stretch"),
  },
  {
    emoji: "🧭",
    title: t("跑一个工作流", "Run a workflow"),
    about: t("先起草，等你批准后才发出", "It drafts, and posts only once you approve"),
    prompt: "/workflow run announce",
  },
];

/** @returns {Idea} */
const oncall = () => ({
  emoji: "📟",
  title: t("设为值班群", "Make it an on-call group"),
  about: t("绑定后，Bob 在这里也能提问", "Once it is bound, Bob may ask here too"),
  prompt: `/oncall bind ${state.world.project}`,
});

/**
 * @param {Chat} chat
 * @returns {(Idea & {message: string})[]}
 */
function suggestions(chat) {
  const direct = chat.mode === "p2p";
  const bot = others(chat).find((a) => a.bot);
  const special = direct ? [] : [hasTopics(chat) ? handOff() : oncall()];
  return [...turns(), ...special, ...commands()].map((idea) => {
    const script = idea.script && state.world.mode !== "real" ? `\n${idea.script}` : "";
    return { ...idea, message: `${direct ? "" : `@${bot?.name} `}${idea.prompt}${script}` };
  });
}

/**
 * @param {Chat} chat
 * @param {(text: string) => unknown} say
 */
export const ideas = (chat, say) =>
  suggestions(chat).map((idea) => h("button", { title: idea.about, "data-key": idea.message, onclick: () => say(idea.message) }, `${idea.emoji} ${idea.title}`));

/** @param {Chat} chat */
function introduction(chat) {
  if (chat.mode === "p2p") return [t("私聊不用 @", "No @ needed here"), t("每条新消息都是一个新会话，回复在它的话题里。", "Each new message starts a session, which answers in a thread under it.")];
  if (!hasTopics(chat)) return [t("整个群共用一个会话", "One session for the whole group"), t("@ 机器人来提问；以 /t 开头则另开一个话题。", "Mention a bot to talk to it. Begin with /t to open a topic of its own.")];
  return [
    t("在聊天里驱动你的编程 CLI", "Drive your coding CLI from a chat"),
    t(
      "这个页面扮演飞书，背后是真正的 botmux 守护进程。每个话题都有自己的 CLI 会话。挑一个试试：",
      "This page stands in for Feishu; behind it runs the real botmux daemon. Each topic gets a CLI session of its own. Pick something to try:",
    ),
  ];
}

/**
 * @param {Chat} chat
 * @param {(text: string) => unknown} say
 */
export function welcome(chat, say) {
  const [title, text] = introduction(chat);
  const tiles = suggestions(chat).map((idea) =>
    h("button", { onclick: () => say(idea.message) }, h("span", {}, idea.emoji), h("strong", {}, idea.title), h("small", {}, idea.about)),
  );
  return h("div", { class: "welcome" }, h("h1", {}, title), h("p", {}, text), h("div", {}, tiles));
}
