// Sends the key bar's text, and tells from the screen whether a key may follow it.
// A menu takes a digit as its answer and ignores prose, so a blind Enter would decide something unseen.

/** @typedef {import("@xterm/xterm").Terminal} Terminal */

const afterText = 150; // ms; some CLIs take an Enter that follows a paste at once for part of it
const echoPatience = 1500; // ms
const tailLength = 8;

/** @param {number} ms */
const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

/** @param {Terminal} terminal */
function look(terminal) {
  const buffer = terminal.buffer.active;
  const rows = Array.from({ length: buffer.length }, (_, y) => buffer.getLine(y)?.translateToString(true) ?? "");
  return {
    text: rows.join("\n"),
    beforeCursor: buffer.getLine(buffer.cursorY)?.translateToString(false, 0, buffer.cursorX) ?? "",
    menu: rows.some((row) => /^[\s│┃]*[❯›>●]\s*\d+\.\s/.test(row)),
  };
}

/**
 * @param {import("./stage.js").Stage} stage
 * @param {string} text
 * @param {() => string} status the session's
 * @returns {Promise<"typed" | "key" | "unsure" | "ignored" | "asleep">} only after "typed" is the text in a box
 */
export async function sendText({ terminal, connection }, text, status) {
  if (!(await connection.awake())) return "asleep";
  const before = look(terminal);
  const asking = () => look(terminal).menu || status() === "needs_input";
  const wasAsking = asking();
  const wasStarting = status() === "starting";
  const isKey = text.length === 1;
  if (isKey) connection.type(text);
  else terminal.paste(text);
  if (isKey && wasAsking) return "key";

  const tail = (text.trimEnd().split("\n").at(-1) ?? "").slice(-tailLength);
  const shown = () => {
    const { beforeCursor } = look(terminal);
    return beforeCursor !== before.beforeCursor && beforeCursor.trimEnd().endsWith(tail);
  };
  for (const deadline = Date.now() + echoPatience; !shown() && Date.now() < deadline; ) await pause(25);
  await pause(afterText);
  if (!connection.open) return "ignored";
  // A box may also fold a paste or hide a password, so with no question in sight a text needs no proof.
  if (shown() || !(isKey || wasStarting || wasAsking || asking())) return "typed";
  if (isKey) return "key";
  return look(terminal).text.split(tail).length > before.text.split(tail).length ? "unsure" : "ignored";
}
