// The choice of a bot, and stepping through its games.
const tabs = document.querySelectorAll(".tabs button");
const accounts = document.querySelectorAll(".account");

tabs.forEach((tab, chosen) => tab.addEventListener("click", () => {
  tabs.forEach((each, place) => each.setAttribute("aria-pressed", place === chosen));
  accounts.forEach((each, place) => { each.hidden = place !== chosen; });
  accounts[chosen].querySelectorAll(".replay input").forEach(show);
}));

function show(slider) {
  const replay = slider.closest(".replay");
  const steps = replay.querySelectorAll(".step");
  const list = replay.querySelector(".events");
  const happened = Number(steps[slider.value].dataset.events);
  steps.forEach((step, place) => { step.hidden = place !== slider.valueAsNumber; });
  [...list.children].forEach((event, place) => event.classList.toggle("later", place >= happened));
  list.scrollTop = (list.children[happened - 1]?.offsetTop ?? 0) - list.clientHeight * 0.7;
}

for (const slider of document.querySelectorAll(".replay input")) {
  const replay = slider.closest(".replay");
  slider.addEventListener("input", () => show(slider));
  replay.addEventListener("toggle", () => show(slider));
  show(slider);
  for (const [name, steps] of [[".back", -1], [".forward", 1]]) {
    replay.querySelector(name).addEventListener("click", () => {
      slider.stepUp(steps);
      show(slider);
    });
  }
}
