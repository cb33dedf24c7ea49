// @ts-check
// The list of questions. It shows a few at a time, and fills in a question or a
// conversation only when that is opened. browser.go writes the data.

/**
 * @typedef {{answer: string, count: number}} Votes
 * @typedef {{votes: Votes[], drawn: number}} Tally
 * @typedef {Tally & {id: string, similarity?: number, label?: string, label_correct?: boolean}} Neighbor
 * @typedef {{part: string, text: number, thinking?: number, cut_off?: boolean}} Turn
 * @typedef {{answer?: string, weight?: number, turns: Turn[]}} Talk
 * @typedef {Tally & {method: string, trial: number, answer?: string, correct?: boolean, error?: string,
 *   neighbors?: Neighbor[], near?: number[], talks?: Talk[]}} Attempt
 * @typedef {{id: string, text: number, gold?: string, flags: string[], dir: string, attempts: Attempt[]}} Question
 * @typedef {{title: string, focus: string, control?: string, questions: Question[]}} Group
 * @typedef {Node | string} Content
 */

const PAGE_SIZE = 50;

/** @type {(id: string) => HTMLInputElement} */
const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/** @type {{groups: Group[], texts: string[]}} */
const data = JSON.parse(byId("data").textContent ?? "");
/** @type {{group: Group, filter: string, found: Question[]}} */
const view = { group: data.groups[0], filter: "", found: [] };

/** @type {(tag: string, className: string, ...children: Content[]) => HTMLElement} */
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

/** @type {(className: string, summary: Content[], body: () => Content[], open?: boolean) => HTMLElement} */
function folded(className, summary, body, open = false) {
  const details = /** @type {HTMLDetailsElement} */ (element("details", className, element("summary", "", ...summary)));
  details.addEventListener("toggle", () => details.append(element("div", "", ...body())), { once: true });
  details.open = open;
  return details;
}

/** @type {(index: number) => HTMLElement} */
const passage = (index) => element("div", "text", withMath(data.texts[index]));

/** @type {(answer: string | undefined, correct?: boolean) => HTMLElement} */
function graded(answer, correct) {
  const [className, mark] = correct === undefined ? ["", ""] : correct ? ["right", "✓ "] : ["wrong", "✗ "];
  return element("span", className, mark, answer === undefined ? "no answer" : answerWithMath(answer));
}

/** @type {(attempt: Attempt) => HTMLElement} */
const outcome = (attempt) => (attempt.error ? element("span", "wrong", "failed") : graded(attempt.answer, attempt.correct));

/** @type {(tally: Tally) => HTMLElement} */
function votes(tally) {
  const counts = tally.votes.flatMap((v, i) => [i > 0 ? ", " : "", `${v.count} for `, answerWithMath(v.answer)]);
  return element("span", "hint", " (", ...(counts.length > 0 ? counts : ["no votes"]), `; ${tally.drawn} drawn)`);
}

/** @type {(near: Neighbor, text: number) => HTMLElement} */
function showNeighbor(near, text) {
  const similarity = near.similarity === undefined ? "chosen at random" : `similarity ${near.similarity.toFixed(2)}`;
  const box = element("div", "turn", element("div", "part", `Neighbor ${near.id}, ${similarity}`), passage(text));
  if (near.drawn > 0) box.append("Pseudo-label: ", graded(near.label, near.label_correct), votes(near));
  else if (near.label !== undefined) box.append("True label: ", graded(near.label));
  return box;
}

/** @type {(turn: Turn) => HTMLElement} */
function showTurn(turn) {
  const box = element("div", "turn " + turn.part, element("div", "part", turn.part + (turn.cut_off ? ", cut off" : "")));
  const thinking = turn.thinking;
  if (thinking) box.append(folded("hint", ["Thinking"], () => [passage(thinking)]));
  box.append(passage(turn.text));
  return box;
}

/** @type {(talk: Talk, i: number) => HTMLElement} */
function showTalk(talk, i) {
  const rewards = talk.turns.filter((turn) => turn.part === "reward").map((turn) => `told “${data.texts[turn.text].slice(0, 36)}”`);
  const details = [...(talk.weight === undefined ? [] : [`weight ${talk.weight.toFixed(3)}`]), ...rewards].join(", ");
  return folded("talk", [`Conversation ${i + 1}: `, graded(talk.answer), element("span", "hint", details && ` (${details})`)], () => talk.turns.map(showTurn));
}

/** @type {(word: string) => string} */
const forShell = (word) => (/^[\w./+:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** @type {(question: Question, attempt: Attempt) => Content[]} */
function showAttempt(question, attempt) {
  if (attempt.error) return [element("p", "text wrong", attempt.error)];
  const command = element("code", "", `cure report ${forShell(question.dir)} --question=${forShell(question.id)}`);
  return [
    ...(attempt.neighbors ?? []).map((near, i) => showNeighbor(near, attempt.near?.[i] ?? 0)),
    ...(attempt.talks?.map(showTalk) ?? [element("p", "hint", "These conversations did not fit in this page. Read them with: ", command)]),
  ];
}

/** @type {(question: Question) => Content[]} */
function showQuestion(question) {
  const trials = question.attempts.some((a) => a.trial > 1);
  const first = question.attempts.find((a) => a.method === view.group.focus);
  return [
    element("div", "hint", "Question " + question.id),
    passage(question.text),
    ...(question.gold === undefined ? [] : [element("p", "", "Gold: ", answerWithMath(question.gold))]),
    ...question.attempts.map((a) => {
      const title = element("b", "", a.method + (trials ? `, trial ${a.trial}: ` : ": "));
      return folded("attempt", [title, outcome(a), a.error ? "" : votes(a)], () => showAttempt(question, a), a === first);
    }),
  ];
}

/** @type {(question: Question, method: string | undefined) => HTMLElement} */
function brief(question, method) {
  const attempts = question.attempts.filter((a) => a.method === method);
  if (attempts.length === 0) return element("span", "");
  const scored = attempts.length > 1 && attempts.some((a) => a.correct !== undefined);
  const shown = scored ? `${attempts.filter((a) => a.correct).length} of ${attempts.length} right` : outcome(attempts[0]);
  return element("span", "", shown, element("span", "hint", " " + method));
}

/** @returns {void} */
function showMore() {
  const list = byId("list");
  for (const q of view.found.slice(list.childElementCount, list.childElementCount + PAGE_SIZE)) {
    const opening = element("span", "", withMath(data.texts[q.text].slice(0, 300).replace(/\$\$(.*?)\$\$|\\\[(.*?)\\\]/gs, " \\($1$2\\) ")));
    const summary = [element("span", "hint", q.id.length > 14 ? "…" + q.id.slice(-13) : q.id), opening, brief(q, view.group.focus), brief(q, view.group.control)];
    list.append(folded("question", summary, () => showQuestion(q)));
  }
  byId("count").textContent = `Showing ${list.childElementCount} of ${view.found.length}.`;
  byId("more").hidden = list.childElementCount === view.found.length;
}

/** @type {(question: Question, words: string[]) => boolean} */
function matches(question, words) {
  const text = [question.id, data.texts[question.text], question.gold, ...question.attempts.map((a) => a.answer)].join(" ").toLowerCase();
  return words.every((word) => text.includes(word));
}

/** @returns {void} */
function update() {
  const { focus, control, questions } = view.group;
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const searched = words.length > 0 ? questions.filter((q) => matches(q, words)) : questions;
  /** @type {(flag: string) => Question[]} */
  const flagged = (flag) => searched.filter((q) => flag === "" || q.flags.includes(flag));
  const name = focus.replace(/^cure( .*)?$/, "CURE");
  const filters = [
    ["", "All", ""],
    ["wrong", "Wrong", `${focus} is wrong`],
    ["disputed", "Disputed", `under two thirds of the samples of ${focus} agree` + (control ? `, or ${control} has another answer` : "")],
    ...(control ? [["fixed", `Fixed by ${name}`, `${focus} is right and ${control} is not`], ["broken", `Broken by ${name}`, `${control} is right and ${focus} is not`]] : []),
    ...(questions.some((q) => q.flags.includes("failed")) ? [["failed", "Failed", "a method met an error"]] : []),
  ];
  byId("filters").replaceChildren(...filters.map(([flag, label, meaning]) => {
    const button = element("button", "", `${label} (${flagged(flag).length})`);
    Object.assign(button, { title: meaning, ariaPressed: String(flag === view.filter), id: "filter-" + flag });
    button.addEventListener("click", () => {
      view.filter = flag;
      update();
      byId(button.id).focus();
    });
    return button;
  }));
  view.found = flagged(view.filter);
  byId("list").replaceChildren();
  showMore();
}

byId("group").append(...data.groups.map((group, i) => new Option(group.title, String(i))));
byId("group").hidden = data.groups.length === 1;
byId("group").addEventListener("change", () => {
  Object.assign(view, { group: data.groups[Number(byId("group").value)], filter: "" });
  update();
});
byId("search").addEventListener("input", update);
byId("more").addEventListener("click", showMore);
update();
