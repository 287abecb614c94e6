// Keeps the browser's history in step with where the reader is, so that Back stays in the demo.
// An address is #person/chat/topic, of which any part may be empty.

import { state, update } from "./state.js";

/** @typedef {{chat: string, topic: string, browsing: boolean}} Place */

/** A phone shows one of the chats, a chat and a topic at a time. */
export const phone = matchMedia("(width < 720px)");

/** @returns {Place} */
const here = () => ({ chat: state.chat, topic: state.topic, browsing: state.browsing });

/** @param {Place} place */
const parent = (place) => (place.topic ? { ...place, topic: "" } : { ...place, browsing: true });

/** @type {(a: Place, b: Place) => boolean} */
const same = (a, b) => a.browsing === b.browsing && (a.browsing || (a.chat === b.chat && a.topic === b.topic));

/** Writes where the reader is into the present entry of the history. */
export function record() {
  const entry = { place: here(), fromParent: Boolean(history.state?.fromParent) };
  const address = `#${[state.me, state.chat, state.topic].join("/")}`;
  // Safari allows only so many writes, and every streamed line draws the page.
  if (address !== location.hash || JSON.stringify(entry) !== JSON.stringify(history.state)) history.replaceState(entry, "", address);
}

/** @param {Partial<Place>} change */
export function go(change) {
  const place = { ...here(), browsing: false, ...change };
  if (!same(place, here())) history.pushState({ place, fromParent: same(parent(place), here()) }, "");
  update(place);
}

/** Goes from a topic to its chat, or from a chat to the list. */
export function up() {
  if (history.state?.fromParent) history.back();
  else update(parent(here()));
}

/** Goes where the address says, as someone who may see that chat. */
export function arrive() {
  const [person, chat = "", topic = ""] = location.hash.slice(1).split("/");
  const people = state.world.accounts.filter((a) => !a.bot).map((a) => a.id);
  const members = state.world.chats.find(({ id }) => id === chat)?.members ?? people;
  const me = [person, state.me, ...people].find((id) => people.includes(id) && members.includes(id)) ?? people[0];
  if (history.state) return update({ me, ...history.state.place }); // a reload
  // Back leads from a link's topic to its chat, and on a phone on to the list.
  update({ me, chat, topic: "", browsing: phone.matches });
  go({});
  go({ topic });
}

addEventListener("popstate", () => state.me && (history.state ? update(history.state.place) : arrive()));
