// Walking a solved tree. A row is [combos, value, equity, each frequency..., each action's value...].
const { root, nodes, cells, suits, command } = JSON.parse(document.getElementById("data").textContent);
const RANKS = "AKQJT98765432";
const FIRST_ACTION = 3;
const byId = (id) => document.getElementById(id);
const wordsOf = (line) => line.split(" ").filter(Boolean);
let line = root;
let chosen = null;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const fixed = (number, digits, unit = "") => (number === null ? "–" : number.toFixed(digits) + unit);
const signed = (cards) => cards.replace(/([2-9TJQKA])([cdhs])/g, (_, rank, suit) => rank + suits[suit][0]);

function cellsOf(hand) {
  const cards = hand.match(/../g);
  return cards.flatMap((high, place) => cards.slice(place + 1).map((low) => (
    high[0] + low[0] + (high[0] === low[0] ? "" : high[1] === low[1] ? "s" : "o")
  )));
}

function go(next) {
  byId("absent").hidden = next in nodes;
  if (next in nodes) {
    line = next;
    show();
  } else {
    byId("absent").querySelector("code").textContent = `${command} "${next}"`;
  }
}

function choice(word, label, style) {
  const next = [...wordsOf(line), word].join(" ");
  const className = next in nodes ? "" : "absent";
  return make("button", { className, style, value: word, onclick: () => go(next) }, label);
}

function showLine() {
  const words = wordsOf(line);
  const buttons = [];
  for (let count = wordsOf(root).length; count <= words.length; count++) {
    const label = buttons.length ? words[count - 1] : root || "Start";
    const onclick = () => go(words.slice(0, count).join(" "));
    buttons.push(make("button", { onclick, ariaPressed: count === words.length }, signed(label)));
  }
  byId("line").replaceChildren(...buttons);
}

function showSituation(node) {
  const board = node.board.match(/../g).map((card) => (
    make("span", { className: "card", style: `color:${suits[card[1]][1]}` }, signed(card))
  ));
  const next = node.player ? `${node.player} to act` : node.cards.length ? "A card comes" : "No more decisions";
  const played = line ? ` This line is played ${node.played} of the time.` : "";
  byId("situation").replaceChildren(...board, " ", make("b", {}, next), `, ${node.money}.${played}`);
}

function showChoices(node) {
  const actions = (node.actions ?? []).map(([action, words, colour], place) => (
    choice(action, `${words} · ${fixed(node.total[FIRST_ACTION + place], 1, "%")}`, `background:${colour}`)
  ));
  const cards = (node.cards ?? []).map((card) => {
    const place = `${"shdc".indexOf(card[1]) + 1} / ${RANKS.indexOf(card[0]) + 1}`;
    return choice(card, signed(card), `color:${suits[card[1]][1]}; grid-area:${place}`);
  });
  byId("choices").classList.toggle("cards", cards.length > 0);
  byId("choices").replaceChildren(...actions, ...cards);
}

function handButton(node, name, fill) {
  const row = node.cells[name];
  const onclick = () => {
    chosen = chosen === name ? null : name;
    show();
    byId("hands").querySelector(`[value="${name}"]`).focus();
  };
  const button = make("button", { value: name, disabled: !row, ariaPressed: name === chosen, onclick });
  if (row && row[FIRST_ACTION] !== null) {
    let end = 0;
    const stops = node.actions.map(([, , colour], place) => `${colour} 0 ${end += row[FIRST_ACTION + place]}%`);
    button.append(make("i", { style: `height:${100 * fill}%; background:linear-gradient(90deg,${stops})` }));
    button.title = node.actions.map(([, words], place) => `${words} ${row[FIRST_ACTION + place]}%`).join(", ");
  }
  button.append(make("span", {}, name));
  return button;
}

function showHands(node) {
  const combos = (name) => ({ s: 4, o: 12 }[name[2]] ?? 6);
  const held = cells.map((name) => (node.cells[name]?.[0] ?? 0) / combos(name));
  const most = Math.max(...held) || 1;
  byId("hands").replaceChildren(...cells.map((name, place) => handButton(node, name, held[place] / most)));
}

function showDetails(node) {
  const name = chosen in node.cells ? chosen : null;
  const hands = Object.entries(node.hands).filter(([hand]) => cellsOf(hand).includes(name));
  const rows = name ? [[name, node.cells[name]], ...hands] : [["All", node.total], ...Object.entries(node.kinds)];
  const header = make("tr", {},
    ...["", "Combos", "Value", "Equity"].map((title) => make("th", {}, title)),
    ...node.actions.map(([action, , colour]) => make("th", {}, make("b", { style: `background:${colour}` }, action))));
  const lines = rows.map(([label, [weight, value, equity, ...rest]], place) => make("tr", {},
    make("td", { className: "text" }, name && place ? signed(label) : label),
    ...[fixed(weight, 2), fixed(value, 2), fixed(equity, 1, "%")].map((text) => make("td", {}, text)),
    ...node.actions.map((_, action) => (
      make("td", {}, fixed(rest[action], 1, "%"), make("small", {}, fixed(rest[node.actions.length + action], 2)))
    ))));
  byId("chosen").textContent = name ? `${node.player} with ${name}` : `${node.player}'s range, or click a hand`;
  byId("details").replaceChildren(header, ...lines);
}

function show() {
  const node = nodes[line];
  showLine();
  showSituation(node);
  showChoices(node);
  byId("decision").hidden = !node.player;
  if (node.player) {
    byId("three").hidden = !node.has_three_cards;
    showHands(node);
    showDetails(node);
  }
}

show();
