// The page's data, its state and shared helpers. The scripts are concatenated into one module.
// Strings reach the DOM only as text nodes, so they are never parsed as markup.
const getElement = (id) => document.getElementById(id);
const { topics, effects, wordIndex, backgroundTopic } = JSON.parse(getElement("data").textContent);
topics.forEach((topic, index) => Object.assign(topic, { index }));
const isProbability = effects !== null && effects.scale !== "units";

const state = {
  selectedTopic: 0,
  output: effects?.outputNames.length === 1 ? 0 : null, // null selects each topic's largest effect
  showAllEffects: false,
  query: "",
  matches: null, // during a search: a map from topic index to the reason for the match
  listedTopics: [], // in the list's order
};

function createElement(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

const createSpan = (className, ...children) => createElement("span", className, ...children);
const isolateText = (text) => createElement("bdi", "", text);
const getSignClass = (value) => (value < 0 ? "negative" : "positive");
const findMaxMagnitude = (values) => values.reduce((a, b) => Math.max(a, Math.abs(b)), 0) || 1;
const isFilteredOut = (index) => state.matches !== null && !state.matches.has(index);

function formatSignificant(value, digitCount) {
  const magnitude = Math.abs(value);
  const isExtreme = magnitude >= 1e12 || (magnitude > 0 && magnitude < 1e-4);
  const text = magnitude.toLocaleString("en", {
    minimumSignificantDigits: digitCount,
    maximumSignificantDigits: digitCount,
    notation: isExtreme ? "scientific" : "standard",
  });
  return (value < 0 ? "−" : "") + text;
}

const formatDecimal = (value) => (value >= 0.05 ? value.toFixed(1) : formatSignificant(value, 1));
const formatPercent = (fraction) => (fraction < 0.0005 ? "<0.1%" : `${(100 * fraction).toFixed(1)}%`);

/** Return the same text as `TopicEffects.format_effect` in effects.py. */
function formatEffect(delta) {
  if (effects.scale === "odds") return `×${formatSignificant(Math.exp(delta), 2)}`;
  const magnitude = Math.abs(delta);
  const text = effects.scale === "points" ? magnitude.toFixed(1) : formatSignificant(magnitude, 2);
  return (delta < 0 ? "−" : "+") + text;
}

function describeOutput(output) {
  const name = effects.outputNames[output];
  return isProbability ? `the chance of “${name}”` : name;
}

/** Return a topic's stored effects. `scaledDelta` is comparable across regression targets. */
function listEffects(topic) {
  return Object.entries(effects.deltas[topic.index]).map(([output, delta]) => ({
    output: Number(output),
    delta,
    scaledDelta: delta / effects.targetScales[output],
  }));
}

/** Return the effect on `output`, or the largest if that is null; undefined if it is not stored. */
function findEffect(topic, output = state.output) {
  const candidates = listEffects(topic);
  if (output !== null) return candidates.find((effect) => effect.output === output);
  const getKey = ({ scaledDelta }) => (isProbability ? scaledDelta : Math.abs(scaledDelta));
  return candidates.reduce((best, effect) => (getKey(effect) > getKey(best) ? effect : best));
}

/** `start` and `width` are fractions of the enclosing track. */
function createBar(className, start, width) {
  const bar = createSpan(className);
  bar.style.left = `${100 * start}%`;
  if (width !== undefined) bar.style.width = `${100 * width}%`;
  return bar;
}

/** Return a track with a bar from its center, for a `value` from -1 to 1. */
function createDivergingBar(value) {
  const bar = createBar(getSignClass(value), Math.min(0.5, 0.5 + value / 2), Math.abs(value) / 2);
  return createSpan("track", bar, createSpan("zero"));
}
