// The sortable topic list: an ARIA listbox with keyboard navigation.
const hasCoherence = topics[0].coherence !== null;

function renderList() {
  const topicEffects = topics.map((topic) => (effects ? findEffect(topic) : undefined));
  const sortKeys = {
    effect: (topic) => topicEffects[topic.index]?.scaledDelta ?? 0,
    proportion: (topic) => topic.proportion,
    coherence: (topic) => topic.coherence,
    index: (topic) => -topic.index,
  };
  const sortOrder = getElement("sort").value;
  const getKey = sortKeys[sortOrder];
  state.listedTopics = topics
    .filter((topic) => !isFilteredOut(topic.index))
    .sort((a, b) => getKey(b) - getKey(a));
  const getBarValue = effects ? sortKeys.effect : sortKeys.proportion;
  const maxMagnitude = findMaxMagnitude(topics.map(getBarValue));
  const rows = state.listedTopics.map((topic) =>
    createListRow(topic, topicEffects[topic.index], getBarValue(topic) / maxMagnitude),
  );
  const list = getElement("list");
  list.replaceChildren(...rows);
  list.scrollTop = 0;
  list.closest(".topic-selector").classList.toggle("by-coherence", sortOrder === "coherence");
  getElement("list-header").replaceChildren(
    createSpan("name", "Topic"),
    createSpan("track"),
    effects ? createSpan("value", "Effect") : "",
    createSpan("value proportion", "Share"),
    hasCoherence ? createSpan("value coherence", "Coherence") : "",
  );
}

/** `barValue` is from -1 to 1. */
function createListRow(topic, effect, barValue) {
  const outputLabel = effect && state.output === null ? `on ${effects.outputNames[effect.output]}` : "";
  const subtitle = state.matches?.get(topic.index) ?? outputLabel;
  const effectText = effect ? formatEffect(effect.delta) : "small";
  const coherenceText = topic.coherence?.toFixed(2).replace("-", "−");
  const isUnsigned = !effects || (state.output === null && isProbability);
  const row = createElement(
    "div",
    "",
    createSpan("topic-index", topic.index),
    createSpan("name", isolateText(topic.name), subtitle && createElement("small", "", subtitle)),
    isUnsigned
      ? createSpan("track", createBar("positive", 0, Math.max(barValue, 0)))
      : createDivergingBar(barValue),
    effects ? createSpan("value effect", effectText) : "",
    createSpan("value proportion", formatPercent(topic.proportion)),
    hasCoherence ? createSpan("value coherence", coherenceText) : "",
  );
  const ariaLabels = [
    `Topic ${topic.index}: ${topic.name}`,
    effects && `effect ${effectText}`,
    subtitle,
    `share ${formatPercent(topic.proportion)}`,
    hasCoherence && `coherence ${coherenceText}`,
  ];
  row.id = `option-${topic.index}`;
  row.title = topic.name;
  row.dataset.topic = topic.index;
  row.setAttribute("role", "option");
  row.setAttribute("aria-label", ariaLabels.filter(Boolean).join(", "));
  return row;
}

/** Mark the selected topic's row, and scroll it into view. */
function updateListSelection() {
  const list = getElement("list");
  const selected = getElement(`option-${state.selectedTopic}`);
  for (const row of list.children) row.setAttribute("aria-selected", row === selected);
  list.setAttribute("aria-activedescendant", selected?.id ?? "");
  if (!selected) return;
  const minScrollTop = selected.offsetTop + selected.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(Math.max(list.scrollTop, minScrollTop), selected.offsetTop);
}

/** Return the topic that `key` navigates to; undefined if it is not a navigation key. */
function findNavigationTarget(key) {
  const lastIndex = state.listedTopics.length - 1;
  const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: lastIndex, Home: -lastIndex };
  if (steps[key] === undefined) return undefined;
  const currentIndex = state.listedTopics.indexOf(topics[state.selectedTopic]);
  return state.listedTopics[Math.min(Math.max(currentIndex + steps[key], 0), lastIndex)];
}
