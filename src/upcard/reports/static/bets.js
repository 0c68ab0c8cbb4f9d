// A counter's page: what another ramp or bankroll gives on the same shoes.
// For each of `counts`, the data has its share of the mean payoff and of the mean square.
// `betsOf` reads a ramp as `Ramp.parse` does, and a test holds the two together.
const { counts, payoffs, squares, covariance, maxCount, maxBet } = JSON.parse(
  document.getElementById("data").textContent,
);
const [ramp, bankroll, problem, answer] = ["ramp", "bankroll", "problem", "answer"].map((id) =>
  document.getElementById(id),
);

const dot = (first, second) => first.reduce((sum, each, index) => sum + each * second[index], 0);
const figure = (number, digits) =>
  number.toLocaleString("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits });

function betsOf(text) {
  const plain = text.replaceAll("\u2212", "-").replace(/\s*:\s*/g, ":");
  const words = plain.match(/[^\s,;]+/g) ?? [""];
  const steps = words.map((word) => {
    const step = word.match(/^([-+]?\d{1,9}):([-+]?(?:\d+\.?\d*|\.\d+))$/);
    if (!step) throw new Error(`"${word}" is not a whole count, a colon and a bet, as in 2:4.`);
    const [count, bet] = [Number(step[1]), Number(step[2])];
    if (Math.abs(count) > maxCount) throw new Error(`Counts end at ±${maxCount}.`);
    if (bet < 0 || bet > maxBet) throw new Error(`A bet is from 0 to ${figure(maxBet, 0)}.`);
    return { count, bet };
  });
  if (steps.some((step, index) => index > 0 && step.count <= steps[index - 1].count)) {
    throw new Error("The counts of a ramp must rise.");
  }
  const bets = counts.map((count) => (steps.findLast((step) => step.count <= count) ?? steps[0]).bet);
  if (!bets.some((bet) => bet > 0)) throw new Error("The ramp bets at no count that came up.");
  return bets;
}

function outlook(bets) {
  const ev = dot(bets, payoffs);
  const variance = dot(bets.map((bet) => bet * bet), squares) - ev * ev;
  const error = Math.sqrt(Math.max(dot(bets, covariance.map((row) => dot(row, bets))), 0));
  const scorePerEv = (1e6 * Math.abs(ev)) / variance;
  const facts = [
    ["Win in 100 rounds", `${ev > 0 ? "+" : ""}${figure(100 * ev, 3)} ± ${figure(100 * error, 3)}`],
    ["Deviation a round", figure(Math.sqrt(variance), 3)],
    ["SCORE", `${figure(scorePerEv * ev, 2)} ± ${figure(2 * scorePerEv * error, 2)}`],
    ["N0", ev > 0 ? `${figure(variance / ev ** 2, 0)} rounds` : "none, without an edge"],
  ];
  if (bankroll.value !== "") {
    if (!(bankroll.valueAsNumber > 0)) throw new Error("A bankroll must be above 0.");
    const risk = Math.min(Math.exp((-2 * ev * bankroll.valueAsNumber) / variance), 1);
    facts.push(["Risk of ruin", `${figure(100 * risk, 2)}%`]);
  }
  return facts;
}

function showAnswer() {
  answer.replaceChildren();
  problem.hidden = true;
  try {
    for (const [label, value] of outlook(betsOf(ramp.value))) {
      answer.append(Object.assign(document.createElement("dt"), { textContent: label }));
      answer.append(Object.assign(document.createElement("dd"), { textContent: value }));
    }
  } catch (error) {
    problem.textContent = error.message;
    problem.hidden = false;
  }
}

for (const field of [ramp, bankroll]) field.addEventListener("input", showAnswer);
showAnswer();
