// Event handlers that connect the controls to the list, the map and the detail pane.
function selectTopic(index) {
  state.selectedTopic = index;
  updateListSelection();
  updateMapSelection();
  renderDetail();
}

function renderExplorer() {
  state.query = normalizeText(getElement("search").value).trim().replace(/\s+/g, " ");
  state.matches = state.query ? searchTopics(state.query) : null;
  getElement("search-status").textContent = describeSearch();
  renderList();
  renderMap();
  selectTopic(state.matches?.keys().next().value ?? state.listedTopics[0]?.index ?? state.selectedTopic);
}

if (effects?.outputNames.length > 1) {
  const options = effects.outputNames.map((name, output) => new Option(name, output));
  getElement("output").append(new Option("Each topic’s strongest", ""), ...options);
  getElement("output-label").hidden = false;
  getElement("output").addEventListener("change", ({ target }) => {
    state.output = target.value === "" ? null : Number(target.value);
    renderExplorer();
  });
}
getElement("search").addEventListener("input", renderExplorer);
getElement("sort").addEventListener("change", renderExplorer);
getElement("relevance").addEventListener("input", () => renderWords(topics[state.selectedTopic]));
getElement("toggle-effects").addEventListener("click", () => {
  state.showAllEffects = !state.showAllEffects;
  renderEffects(topics[state.selectedTopic]);
});

getElement("list").addEventListener("keydown", (event) => {
  const topic = findNavigationTarget(event.key);
  if (topic === undefined) return;
  event.preventDefault();
  selectTopic(topic.index);
});

document.addEventListener("click", (event) => {
  const target = event.target.closest("[data-topic]");
  if (!target) return;
  const index = Number(target.dataset.topic);
  if (isFilteredOut(index)) {
    getElement("search").value = "";
    renderExplorer();
  }
  selectTopic(index);
  if (target.matches("a")) {
    event.preventDefault();
    getElement("topics").scrollIntoView();
    getElement("list").focus({ preventScroll: true });
  } else if (target.matches("g") && getElement("topic-name").getBoundingClientRect().top < 0) {
    getElement("detail").scrollIntoView({ block: "nearest" });
  }
});

getElement("explorer").hidden = false;
renderExplorer();
