// The composite at each visit, with its interval. Prompts and other recordings are not comparable, so each has a line.

const [LEFT, RIGHT, TOP, BOTTOM] = [45, 700, 28, 200];
const SERIES = { prompts: ["#0072b2", "●"], recordings: ["#b84f00", "■"] };

export function drawCourse(svg, rows, title) {
  const measured = rows.filter(({ value }) => value !== null);
  svg.replaceChildren();
  svg.toggleAttribute("hidden", !measured.length);
  const add = (tag, attributes, text = "") => {
    const node = svg.appendChild(document.createElementNS(svg.namespaceURI, tag));
    Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
    node.textContent = text;
  };
  const days = measured.map(({ date }) => Date.parse(date));
  const [first, span] = [Math.min(...days), Math.max(...days) - Math.min(...days)];
  const highest = Math.ceil(Math.max(4, ...measured.map((row) => row.high ?? row.value)));
  const lowest = Math.floor(Math.min(0, ...measured.map((row) => row.low ?? row.value)));
  const x = ({ date }) => LEFT + 50 + (RIGHT - LEFT - 100) * (span ? (Date.parse(date) - first) / span : 0.5);
  const y = (value) => BOTTOM - ((BOTTOM - TOP) * (value - lowest)) / (highest - lowest);

  for (let value = lowest; value <= highest; value += Math.ceil((highest - lowest) / 8)) {
    add("line", { x1: LEFT, x2: RIGHT, y1: y(value), y2: y(value), stroke: "#e0e5e9" });
    add("text", { x: LEFT - 8, y: y(value) + 4, "text-anchor": "end" }, value);
  }
  add("text", { x: 0, y: 13 }, title);
  let labelledAt = -Infinity;
  for (const row of measured) {
    if (x(row) - labelledAt > 85) add("text", { x: (labelledAt = x(row)), y: BOTTOM + 22, "text-anchor": "middle" }, row.date);
  }
  Object.entries(SERIES).forEach(([task, [colour, mark]], index) => {
    const own = measured.filter((row) => row.task === task);
    if (own.length) add("text", { x: 480 + 100 * index, y: 13, fill: colour }, `${mark} ${task}`);
    add("polyline", { points: own.map((row) => [x(row), y(row.value)]).join(" "), fill: "none", stroke: colour });
    for (const row of own) {
      const [y1, y2] = [row.low, row.high].map((end) => y(end ?? row.value));
      add("line", { x1: x(row), x2: x(row), y1, y2, stroke: colour, "stroke-width": 2 });
      add("text", { x: x(row), y: y(row.value), fill: colour, "text-anchor": "middle", "dominant-baseline": "central" }, mark);
    }
  });
}
