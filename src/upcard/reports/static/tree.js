// Lets the reader walk a solved tree. `nodes` holds each node under its line, such as "x b50 c".
// If it is null, the page comes from a server, which is asked for each node.
const { root, nodes, cells, suits, command } = JSON.parse(document.getElementById("data").textContent);
const RANKS = "AKQJT98765432";
const SUITS = "shdc";

let line = root;
let node = null;
let chosenCell = null;
let chosenPlayer = null; // Whose range is shown, if not that of the player to act.
let colouring = "Strategy";

const byId = (id) => document.getElementById(id);
const wordsOf = (text) => text.split(" ").filter(Boolean);
const cardsOf = (text) => text.match(/../g);
const fixed = (number, digits, unit = "") => (number === null ? "–" : number.toFixed(digits) + unit);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function suitStyle(suit) {
  const [symbol, colour] = suits[suit];
  return { symbol, colour };
}

function withSuitSymbols(text) {
  return text.replace(/([2-9TJQKA])([cdhs])/g, (_, rank, suit) => rank + suitStyle(suit).symbol);
}

// To keep the page small, the figures of a hand are stored as one flat list.
function statsOf([combos, ev, equity, ...byAction]) {
  const actions = byAction.length / 2;
  return { combos, ev, equity, frequencies: byAction.slice(0, actions), actionEvs: byAction.slice(actions) };
}

function startingHand([highRank, highSuit], [lowRank, lowSuit]) {
  if (highRank === lowRank) return highRank + lowRank;
  return highRank + lowRank + (highSuit === lowSuit ? "s" : "o");
}

// A hand of three cards is in the grid's cell of each two of them.
function cellsOf(hand) {
  const cards = cardsOf(hand);
  return cards.flatMap((high, index) => cards.slice(index + 1).map((low) => startingHand(high, low)));
}

// Hands with equal figures share one row, under all their names. They are listed highest first.
function handsIn(range, cell) {
  const cardOrder = ([rank, suit]) => RANKS.indexOf(rank) * SUITS.length + SUITS.indexOf(suit);
  const sortKey = (hand) => cardsOf(hand).reduce((key, card) => key * 52 + cardOrder(card), 0);
  return Object.entries(range.hands)
    .flatMap(([hands, row]) => wordsOf(hands).map((hand) => [hand, row]))
    .filter(([hand]) => cellsOf(hand).includes(cell))
    .sort(([first], [second]) => sortKey(first) - sortKey(second));
}

// The new page's name is this page's, and then the rest of the line, so no page replaces another.
function commandFor(nextLine) {
  const [beforeName, afterName] = command;
  const name = wordsOf(nextLine).slice(wordsOf(root).length).join("-");
  return `${beforeName}${name}${afterName} "${nextLine}"`;
}

const canOpen = (someLine) => !nodes || Object.hasOwn(nodes, someLine);

// The address ends in the line, as #x/b50/c. So Back works, and a copy of it opens the same node.
function lineInAddress() {
  const words = location.hash.slice(1).split(/\/|%20/).filter(Boolean);
  return words.length ? words.join(" ") : root;
}

function goTo(nextLine) {
  if (canOpen(nextLine) && nextLine !== lineInAddress()) {
    history.pushState(null, "", `#${wordsOf(nextLine).join("/")}`);
  }
  open(nextLine);
}

// Returns null if it fails, or if the reader has gone elsewhere in the meantime.
async function ask(path, someLine) {
  const address = location.hash;
  const answer = await fetch(`${path}?${new URLSearchParams({ line: someLine })}`)
    .then((response) => response.json())
    .catch(() => ({ error: "The server has stopped. Run upcard explore again." }));
  if (location.hash !== address) return null;
  byId("problem").hidden = !answer.error;
  byId("problem").textContent = answer.error ?? "";
  return answer.error ? null : answer;
}

async function open(nextLine) {
  byId("absent").hidden = canOpen(nextLine);
  if (!canOpen(nextLine)) byId("absent").querySelector("code").textContent = commandFor(nextLine);
  document.body.ariaBusy = true;
  const found = nodes ? canOpen(nextLine) && nodes[nextLine] : await ask("node", nextLine);
  document.body.ariaBusy = false;
  if (!found) {
    if (!node) showLine();
    return;
  }
  [line, node] = [found.line ?? nextLine, found];
  show();
  showNextCards();
}

function showLine() {
  const words = wordsOf(line);
  const rootLength = wordsOf(root).length;
  const buttons = [];
  for (let length = rootLength; length <= words.length; length++) {
    const label = length === rootLength ? root || "Start" : words[length - 1];
    const onclick = () => goTo(words.slice(0, length).join(" "));
    buttons.push(make("button", { onclick, ariaPressed: length === words.length }, withSuitSymbols(label)));
  }
  byId("line").replaceChildren(...buttons);
}

function whatComesNext(node) {
  if (node.player) return `${node.player} to act`;
  return node.cards.length ? "A card comes" : "No more decisions";
}

function showSituation(node) {
  const board = cardsOf(node.board).map((card) => {
    const [, suit] = card;
    return make("span", { className: "card", style: `color:${suitStyle(suit).colour}` }, withSuitSymbols(card));
  });
  const played = line ? ` This line is ${node.played}.` : "";
  byId("situation").replaceChildren(...board, " ", make("b", {}, whatComesNext(node)), `, ${node.money}.${played}`);
}

function choiceButton(word, label, style) {
  const nextLine = [...wordsOf(line), word].join(" ");
  const [className, title] = canOpen(nextLine) ? ["", ""] : ["absent", "Not in this page"];
  return make("button", { className, title, style, value: word, onclick: () => goTo(nextLine) }, label);
}

function showChoices(node) {
  const actions = (node.actions ?? []).map(([action, label, colour], index) => {
    const frequency = fixed(statsOf(node.total).frequencies[index], 1, "%");
    return choiceButton(action, `${label} · ${frequency}`, `background:${colour}`);
  });
  const cards = (node.cards ?? []).map((card) => {
    const [rank, suit] = card;
    const gridArea = `${SUITS.indexOf(suit) + 1} / ${RANKS.indexOf(rank) + 1}`;
    return choiceButton(card, withSuitSymbols(card), `color:${suitStyle(suit).colour}; grid-area:${gridArea}`);
  });
  byId("choices").classList.toggle("cards", cards.length > 0);
  byId("choices").replaceChildren(...actions, ...cards);
}

// The range that is shown. Only that of the player to act has actions.
function shownRange() {
  const others = node.others ?? {};
  const player = chosenPlayer ?? node.player ?? Object.keys(others)[0];
  if (player in others) return { ...others[player], player, actions: [] };
  return node.player ? node : null;
}

function stripesOf(actions, frequencies) {
  let stripeEnd = 0;
  const stripes = actions.map(([, , colour], index) => {
    stripeEnd += frequencies[index];
    return `${colour} 0 ${stripeEnd}%`;
  });
  return `linear-gradient(90deg,${stripes})`;
}

// Returns the background of a cell, the figure in it, and its tip.
function cellContents(range, { ev, equity, frequencies }) {
  if (colouring === "Strategy" && range.actions.length) {
    if (frequencies.includes(null)) return [];
    const tip = range.actions.map(([, label], index) => `${label} ${frequencies[index]}%`).join(", ");
    return [stripesOf(range.actions, frequencies), "", tip];
  }
  const tip = `EV ${fixed(ev, 2)}, equity ${fixed(equity, 1, "%")}`;
  if (colouring === "Strategy" || ev === null) return ["#9db4c6", "", tip];
  const share = Math.min(Math.max(colouring === "EV" ? ev / node.pot : equity / 100, 0), 1);
  const figure = colouring === "EV" ? Number(ev.toPrecision(3)).toString().slice(0, 5) : fixed(equity, 0);
  return [`color-mix(in oklab, #56b4e9 ${100 * share}%, #f0a030)`, figure, tip];
}

// The cell is filled from the bottom up to `height` percent.
function cellButton(range, name, height) {
  const row = range.cells[name];
  const onclick = () => {
    chosenCell = chosenCell === name ? null : name;
    show();
    byId("hands").querySelector(`[value="${name}"]`).focus();
  };
  const button = make("button", { value: name, disabled: !row, ariaPressed: name === chosenCell, onclick });
  const [background, figure, tip] = row ? cellContents(range, statsOf(row)) : [];
  if (background) {
    button.append(make("i", { style: `height:${height}%; background:${background}` }));
    button.title = tip;
  }
  button.append(make("span", {}, name, ...(figure ? [make("small", {}, figure)] : [])));
  return button;
}

function showGrid(range) {
  const held = cells.filter((name) => name in range.cells);
  const heights = new Map(held.map((name, index) => [name, range.heights[index]]));
  byId("hands").replaceChildren(...cells.map((name) => cellButton(range, name, heights.get(name))));
}

function showViews(range) {
  const tab = (label, isChosen, choose) => {
    const onclick = () => {
      choose();
      show();
      byId("views").querySelector(`[value="${label}"]`).focus();
    };
    return make("button", { value: label, ariaPressed: isChosen, onclick }, label);
  };
  const choosePlayer = (player) => () => { chosenPlayer = player === node.player ? null : player; };
  byId("views").replaceChildren(
    ...["oop", "ip"].map((player) => tab(player, player === range.player, choosePlayer(player))),
    make("i", {}),
    ...["Strategy", "EV", "Equity"].map((name) => tab(name, name === colouring, () => { colouring = name; })));
}

function detailsRow(label, row) {
  const { combos, ev, equity, frequencies, actionEvs } = statsOf(row);
  return make("tr", {},
    make("td", { className: "text" }, label),
    ...[fixed(combos, 2), fixed(ev, 2), fixed(equity, 1, "%")].map((text) => make("td", {}, text)),
    ...frequencies.map((frequency, index) => (
      make("td", {}, fixed(frequency, 1, "%"), make("small", {}, fixed(actionEvs[index], 2)))
    )));
}

// The table lists the combos of the chosen cell, or else the whole range by kind of hand.
function showDetails(range) {
  let title = `${range.player}'s range, or click a hand`;
  let rows = [["All", range.total], ...Object.entries(range.kinds)];
  if (chosenCell in range.cells) {
    const hands = handsIn(range, chosenCell);
    title = `${range.player} with ${chosenCell}`;
    rows = [[chosenCell, range.cells[chosenCell]], ...hands.map(([hand, row]) => [withSuitSymbols(hand), row])];
  }
  const header = make("tr", {},
    ...["", "Combos", "EV", "Equity"].map((heading) => make("th", {}, heading)),
    ...range.actions.map(([action, , colour]) => make("th", {}, make("b", { style: `background:${colour}` }, action))));
  byId("chosen").textContent = title;
  byId("details").replaceChildren(header, ...rows.map(([label, row]) => detailsRow(label, row)));
}

function nextCardRow(card, actions, [oop, ip]) {
  const [, suit] = card;
  const bets = oop.frequencies[0] === null ? null : 100 - oop.frequencies[0];
  const bar = make("span", { className: "mix", style: `background:${stripesOf(actions, oop.frequencies)}` });
  return make("tr", {},
    make("td", { className: "text" }, choiceButton(card, withSuitSymbols(card), `color:${suitStyle(suit).colour}`)),
    ...[fixed(oop.ev, 2), fixed(ip.ev, 2), fixed(oop.equity, 1, "%")].map((text) => make("td", {}, text)),
    make("td", {}, fixed(bets, 1, "%"), bar));
}

async function showNextCards() {
  byId("by-card").hidden = Boolean(nodes) || !node.cards?.length;
  if (byId("by-card").hidden) return;
  byId("next-cards").replaceChildren();
  byId("waiting").hidden = false;
  const found = await ask("cards", line);
  if (!found) return;
  const headings = ["Card", "EV of oop", "EV of ip", "Equity of oop", "oop bets"];
  const rows = Object.entries(found.cards).reverse();
  byId("waiting").hidden = true;
  byId("next-cards").replaceChildren(
    make("tr", {}, ...headings.map((heading, index) => make("th", { className: index ? "" : "text" }, heading))),
    ...rows.map(([card, totals]) => nextCardRow(card, found.actions, totals.map(statsOf))));
}

function show() {
  const range = shownRange();
  showLine();
  showSituation(node);
  showChoices(node);
  byId("lock").hidden = !node.lock;
  byId("lock").textContent = node.lock ?? "";
  byId("decision").hidden = !range;
  byId("views").hidden = !node.others;
  if (range) {
    byId("three").hidden = !range.has_three_cards;
    if (node.others) showViews(range);
    showGrid(range);
    showDetails(range);
  }
}

addEventListener("popstate", () => open(lineInAddress()));
byId("decision").hidden = true;
open(lineInAddress());
