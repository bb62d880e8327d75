// The topic map. topic_map.py computes each circle's position and radius.
const MAP_WIDTH = 600;
const MAP_HEIGHT = 480;
const mappedTopics = topics.filter((topic) => topic.circle);

function createSvgElement(tag, attributes, ...children) {
  const element = document.createElementNS(getElement("map").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function renderMap() {
  const isColored = effects && state.output !== null;
  const deltas = mappedTopics.map((topic) => (isColored ? findEffect(topic)?.scaledDelta ?? 0 : 0));
  const maxMagnitude = findMaxMagnitude(deltas);
  const groups = mappedTopics.map((topic, i) => {
    const [x, y, r] = topic.circle;
    const className = getSignClass(deltas[i]) + (isFilteredOut(topic.index) ? " dimmed" : "");
    const opacity = isColored ? 0.04 + (0.42 * Math.abs(deltas[i])) / maxMagnitude : 0.16;
    return createSvgElement(
      "g",
      { class: className, "data-topic": topic.index },
      createSvgElement("title", {}, topic.name),
      createSvgElement("circle", { cx: x, cy: y, r, "fill-opacity": opacity }),
      createSvgElement("text", { x, y }, topic.index),
    );
  });
  const map = getElement("map");
  map.setAttribute("viewBox", `0 0 ${MAP_WIDTH} ${MAP_HEIGHT}`);
  map.classList.toggle("dense", mappedTopics.length > 100);
  map.replaceChildren(...groups);
  addCaptions(map);
  const legendEntries = isColored ? [["positive", "Raises "], ["negative", "Lowers "]] : [];
  const isTruncated = mappedTopics.length < topics.length;
  getElement("map-legend").replaceChildren(
    ...legendEntries.map(([signClass, verb]) =>
      createElement("li", "", createSpan(`legend-circle ${signClass}`), verb + describeOutput(state.output)),
    ),
    isTruncated ? createElement("li", "", `The ${mappedTopics.length} largest are shown.`) : "",
  );
}

/** Label each circle where that overlaps nothing. A box is [x, y, half-width, half-height]. */
function addCaptions(map) {
  const occupiedBoxes = mappedTopics.map(({ circle: [x, y, r] }) => [x, y, 0.9 * r, 0.9 * r]);
  const isAvailable = ([x, y, w, h]) =>
    x > w && x + w < MAP_WIDTH && y > h && y + h < MAP_HEIGHT &&
    occupiedBoxes.every(([x2, y2, w2, h2]) => Math.abs(x - x2) >= w + w2 || Math.abs(y - y2) >= h + h2);
  for (const topic of mappedTopics.filter(({ index }) => !isFilteredOut(index))) {
    const [x, y, r] = topic.circle;
    const text = topic.hasCustomName ? topic.name : topic.name.split(", ")[0];
    const caption = createSvgElement("text", { class: "caption" }, text);
    map.append(caption);
    const [w, h] = [caption.getComputedTextLength() / 2 + 2, 7];
    const centers = [[x, y + r + h + 2], [x, y - r - h - 1], [x + r + w + 1, y], [x - r - w - 1, y]];
    const box = centers.map((center) => [...center, w, h]).find(isAvailable);
    if (box) {
      occupiedBoxes.push(box);
      caption.setAttribute("x", box[0]);
      caption.setAttribute("y", box[1]);
    } else {
      caption.remove();
    }
  }
}

function updateMapSelection() {
  for (const group of getElement("map").querySelectorAll("g")) {
    group.classList.toggle("selected", Number(group.dataset.topic) === state.selectedTopic);
  }
}
