// Search for topics by word or by custom name.
const MAX_MATCHED_WORDS = 8; // entries of the word index that one query uses

const normalizeText = (text) => text.normalize("NFKC").toLowerCase();
const matchesQuery = (word) => state.query !== "" && normalizeText(word).startsWith(state.query);
// `topicPercents` alternates a topic's index and its percentage of the word's occurrences.
const indexEntries = wordIndex.map(([word, ...topicPercents]) => ({
  word,
  key: normalizeText(word),
  topicPercents,
}));

/** Return a map from topic index to the reason for its match, best first. */
function searchTopics(query) {
  const matches = new Map();
  const addMatch = (index, reason) => matches.has(index) || matches.set(index, reason);
  const hasExactMatch = indexEntries.some((entry) => entry.key === query);
  const isMatch = (key) => (hasExactMatch ? key === query : key.startsWith(query));
  const entries = indexEntries.filter((entry) => isMatch(entry.key)).slice(0, MAX_MATCHED_WORDS);
  for (const { word, topicPercents } of entries) {
    for (let i = 0; i < topicPercents.length; i += 2) {
      addMatch(topicPercents[i], `${topicPercents[i + 1]}% of the uses of “${word}”`);
    }
  }
  for (const topic of topics) {
    const word = topic.words.find((term) => {
      const key = normalizeText(term);
      return [key, ...key.split(" ")].some(isMatch);
    });
    if (word !== undefined) addMatch(topic.index, `“${word}” is a leading word`);
    if (topic.hasCustomName && normalizeText(topic.name).includes(query)) addMatch(topic.index, "in its name");
  }
  return matches;
}

function describeSearch() {
  if (!state.matches) return "";
  const count = state.matches.size;
  if (count) return `${count} of ${topics.length} topics ${count === 1 ? "matches" : "match"}.`;
  return `No match in the topics’ leading words or the ${wordIndex.length.toLocaleString("en")} commonest.`;
}
