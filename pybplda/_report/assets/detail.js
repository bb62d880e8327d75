// The selected topic's summary, words, effects and representative documents.
const COLLAPSED_EFFECT_COUNT = 6; // rows displayed until the list is expanded

function renderDetail() {
  const topic = topics[state.selectedTopic];
  const suffix = topic.index === backgroundTopic ? " · the background, which holds common words" : "";
  getElement("topic-index").textContent = `Topic ${topic.index}${suffix}`;
  getElement("topic-name").textContent = topic.name;
  getElement("topic-summary").replaceChildren(...createSummary(topic));
  renderWords(topic);
  if (effects?.outputNames.length > 1) renderEffects(topic);
  getElement("topic-documents").replaceChildren(...topic.documents.map(createDocumentItem));
}

/** Return the nodes of the sentences on a topic's proportion and effect. */
function createSummary(topic) {
  const createBold = (text) => createElement("b", "", text);
  const nodes = ["It makes up ", createBold(formatPercent(topic.proportion)), " of an average document."];
  if (!effects) return nodes;
  const { output, delta } = findEffect(topic) ?? findEffect(topic, null);
  const mean = effects.meanPredictions[output];
  const weighted = mean * Math.exp(delta);
  const shifted = effects.scale === "odds" ? (100 * weighted) / (100 - mean + weighted) : mean + delta;
  const [before, after] = [mean, shifted].map((value) => `${formatDecimal(Math.max(value, 0))}%`);
  const magnitude = formatSignificant(Math.abs(delta), 2);
  const change = isProbability
    ? [" from ", createBold(before), " to ", createBold(after)]
    : [" by ", createBold(magnitude), `, from an average of ${formatSignificant(mean, 3)}`];
  const verb = delta < 0 ? "lowers" : "raises";
  const prefix = ` Giving a tenth of that document over to this topic ${verb} `;
  return [...nodes, prefix, isolateText(describeOutput(output)), ...change, "."];
}

function createBarRow(name, bar, value) {
  const row = createElement("li", "", createSpan("name", isolateText(name)), bar, createSpan("value", value));
  row.title = name;
  return row;
}

function renderWords({ rankings, words, topicRates, corpusRates }) {
  const ranking = rankings.at(-1 - getElement("relevance").valueAsNumber);
  const maxRate = findMaxMagnitude(ranking.flatMap((i) => [topicRates[i], corpusRates[i]]));
  const rows = ranking.map((i) => {
    const bar = createBar("positive", 0, topicRates[i] / maxRate);
    const tick = createBar("tick", corpusRates[i] / maxRate);
    const row = createBarRow(words[i], createSpan("track", bar, tick), formatDecimal(topicRates[i]));
    row.classList.toggle("match", matchesQuery(words[i]));
    return row;
  });
  getElement("topic-words").replaceChildren(...rows);
}

function renderEffects(topic) {
  const stored = listEffects(topic).sort((a, b) => Math.abs(b.scaledDelta) - Math.abs(a.scaledDelta));
  const visible = stored
    .slice(0, state.showAllEffects ? stored.length : COLLAPSED_EFFECT_COUNT)
    .sort((a, b) => b.scaledDelta - a.scaledDelta);
  const maxMagnitude = findMaxMagnitude(visible.map((effect) => effect.scaledDelta));
  const rows = visible.map(({ output, delta, scaledDelta }) =>
    createBarRow(effects.outputNames[output], createDivergingBar(scaledDelta / maxMagnitude), formatEffect(delta)),
  );
  const isComplete = effects.isComplete && visible.length === stored.length;
  getElement("topic-effects").replaceChildren(...rows);
  getElement("effects-note").textContent =
    (isProbability ? "What the odds are multiplied by." : "In each target’s own units.") +
    (isComplete ? "" : " Only the strongest are shown.");
  const button = getElement("toggle-effects");
  button.hidden = stored.length <= COLLAPSED_EFFECT_COUNT;
  button.textContent = state.showAllEffects ? "Show fewer" : `Show ${stored.length}`;
  getElement("effects-section").hidden = false;
}

/** The `segments` at odd indices are highlighted. A report without excerpts has none. */
function createDocumentItem([location, proportion, segments]) {
  const nodes = (segments || []).map((text, i) => (i % 2 ? createElement("mark", "", text) : text));
  const quote = createElement("blockquote", "", ...nodes);
  quote.dir = "auto";
  const caption = createElement("p", "note", `${location} · ${Math.round(100 * proportion)}% this topic`);
  return createElement("div", "", segments ? quote : "", caption);
}
