// The slider through an evolution's charts.
const { frames, looks } = JSON.parse(document.getElementById("data").textContent);
const slider = document.getElementById("generation");
const cells = document.querySelectorAll("#evolved td");

function show() {
  const { generation, value, codes, marked } = frames[slider.value];
  document.getElementById("standing").textContent = `Generation ${generation}: ${value}`;
  cells.forEach((cell, place) => {
    [cell.textContent, cell.style.background] = looks[codes[place]];
    cell.classList.toggle("marked", marked.includes(place));
  });
}

slider.addEventListener("input", show);
for (const [name, steps] of [["back", -1], ["forward", 1]]) {
  document.getElementById(name).addEventListener("click", () => {
    slider.stepUp(steps);
    show();
  });
}
show();
