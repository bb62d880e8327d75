#include "text/vocabulary_builder.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "simd/prefetch.h"
#include "text/token_streams.h"

namespace bplda {
namespace {

struct Candidate {
  std::uint32_t n_documents;
  WordId id;
  std::uint64_t prefix[2];  // the first 16 bytes, which break most ties
};

Candidate make_candidate(std::int64_t n_documents, WordId id, std::string_view word) {
  Candidate candidate{
      static_cast<std::uint32_t>(std::min<std::int64_t>(n_documents, UINT32_MAX)), id, {}};
  std::memcpy(candidate.prefix, word.data(), std::min(word.size(), sizeof candidate.prefix));
  for (std::uint64_t& half : candidate.prefix) half = __builtin_bswap64(half);
  return candidate;
}

// Partitions `items` at quantiles, and sorts the chunks in parallel.
template <class Compare>
void sort_in_parallel(std::vector<Candidate>& items, const Compare& compare,
                      const Workers& workers) {
  constexpr Index kMinChunkSize = 20'000;
  const auto n = static_cast<Index>(items.size());
  Index chunk_size = n + 1;
  for (Index n_chunks = 1; n_chunks < workers.n_threads && chunk_size > kMinChunkSize;
       n_chunks *= 2) {
    chunk_size = (n + 2 * n_chunks - 1) / (2 * n_chunks);
  }
  // Range sizes are power-of-two multiples of `chunk_size`, so every split is on a chunk boundary.
  Index range_size = chunk_size;
  while (range_size < n) range_size *= 2;
  for (; range_size > chunk_size; range_size /= 2) {
    parallel_for(n, range_size, workers, [&](Index, Index first, Index end) {
      const auto start = items.begin();
      std::nth_element(start + first, start + std::min(first + range_size / 2, end), start + end,
                       compare);
    });
  }
  parallel_for(n, chunk_size, workers, [&](Index, Index first, Index end) {
    std::sort(items.begin() + first, items.begin() + end, compare);
  });
}

// The candidate words and their document frequencies.
struct WordFrequencies {
  const WordSet& words;
  const std::vector<std::int64_t>& document_counts;
  Index n_texts;
};

std::vector<WordId> find_tokens(const WordSet& words, const CharacterTables* tables,
                                const std::vector<Text>& texts) {
  std::vector<WordId> ids;
  Tokenizer& tokenizer = get_thread_tokenizer();
  for (const Text& text : texts) {
    for (Index i = 0, n = tokenizer.tokenize(text, tables); i < n; ++i) {
      const WordId id = words.find(tokenizer[i]);
      if (id >= 0) ids.push_back(id);
    }
  }
  return ids;
}

std::vector<Candidate> select_words(const WordFrequencies& frequencies,
                                    const CharacterTables* tables, const VocabularyOptions& options,
                                    const Workers& workers) {
  const WordList& words = frequencies.words.words;
  std::vector<std::int64_t> document_counts = frequencies.document_counts;
  for (const WordId id : find_tokens(frequencies.words, tables, options.stop_words))
    document_counts[id] = 0;
  std::vector<Candidate> selected;
  selected.reserve(words.size());
  for (WordId id = 0; id < words.size(); ++id) {
    const std::int64_t n = document_counts[id];
    if (n == 0 || n < options.min_document_count || n > options.max_document_count) continue;
    selected.push_back(make_candidate(n, id, words[id]));
  }
  const auto compare = [&](const Candidate& a, const Candidate& b) {
    if (a.n_documents != b.n_documents) return a.n_documents > b.n_documents;
    if (a.prefix[0] != b.prefix[0]) return a.prefix[0] < b.prefix[0];
    return a.prefix[1] != b.prefix[1] ? a.prefix[1] < b.prefix[1] : words[a.id] < words[b.id];
  };
  sort_in_parallel(selected, compare, workers);
  if (options.drop_frequent) {
    // Drops at most 2% of the words, so that a small or technical vocabulary keeps its content
    // words.
    constexpr std::size_t kMaxDroppedWords = 200;
    const auto max_dropped = static_cast<Index>(std::min(kMaxDroppedWords, selected.size() / 50));
    const std::vector<WordId> protected_ids =
        find_tokens(frequencies.words, tables, options.protected_words);
    const auto is_frequent = [&](const Candidate& word) {
      return Index{word.n_documents} * 10 >= frequencies.n_texts &&
             std::find(protected_ids.begin(), protected_ids.end(), word.id) == protected_ids.end();
    };
    const auto end = selected.begin() + max_dropped;
    selected.erase(std::remove_if(selected.begin(), end, is_frequent), end);
  }
  selected.resize(std::min<std::size_t>(selected.size(), options.max_terms));
  return selected;
}

// Each text of `streams` represents `scale` texts of the corpus.
std::vector<TokenStreams::Bigram> select_bigrams(const TokenStreams& streams, double scale,
                                                 Index n_words, const VocabularyOptions& options,
                                                 const Workers& workers) {
  // Rare bigrams add much time and little accuracy, so their threshold grows with the corpus.
  constexpr Index kTokensPerRequiredDocument = 250'000;
  const std::int64_t size_threshold = std::clamp<Index>(streams.size() / 100, 2, 5);
  const auto requested_threshold =
      static_cast<std::int64_t>(std::ceil(static_cast<double>(options.min_document_count) / scale));
  const std::int64_t threshold =
      std::max({requested_threshold, size_threshold,
                std::int64_t{streams.n_tokens() / kTokensPerRequiredDocument}});
  auto bigrams = streams.find_frequent_bigrams(n_words, threshold, workers);
  std::sort(bigrams.begin(), bigrams.end(), [](const auto& a, const auto& b) {
    return std::tie(b.n_documents, a.first, a.second) < std::tie(a.n_documents, b.first, b.second);
  });
  for (auto& bigram : bigrams)
    bigram.n_documents = std::llround(static_cast<double>(bigram.n_documents) * scale);
  return bigrams;
}

std::string join_bigram(std::string_view first, std::string_view second) {
  return std::string(first).append(" ").append(second);
}

void remap_word_ids(TokenStreams& streams, const WordFrequencies& frequencies,
                    const std::vector<Candidate>& words) {
  std::vector<WordId> columns(streams.words().words.size(), -1);
  const bool has_same_ids = &frequencies.words == &streams.words();
  for (std::size_t i = 0; i < words.size(); ++i) {
    const WordId id =
        has_same_ids ? words[i].id : streams.words().find(frequencies.words.words[words[i].id]);
    if (id >= 0) columns[id] = static_cast<WordId>(i);
  }
  streams.remap_word_ids(columns);
}

class TokenStreamSource final : public Source {
 public:
  TokenStreamSource(const TokenStreams& streams, const Vocabulary& vocabulary, Index n_words)
      : Source(streams.size(), vocabulary.terms().size()),
        streams_(streams),
        vocabulary_(vocabulary),
        n_unigrams_(n_words) {}

  [[nodiscard]] Document read(Index row) const override {
    const auto [tokens, n] = streams_.read_tokens(row, n_unigrams_);
    return vocabulary_.count_terms(tokens, n);
  }

 private:
  const TokenStreams& streams_;
  const Vocabulary& vocabulary_;
  Index n_unigrams_;
};

}  // namespace

CountedTexts build_vocabulary(const Text* texts, Index size,
                              const std::shared_ptr<const CharacterTables>& tables,
                              const VocabularyOptions& options, const Workers& workers,
                              const WordFrequencyCounter* corpus_frequencies) {
  TokenStreams streams(texts, size, tables.get(), workers);
  const WordFrequencies frequencies =
      corpus_frequencies != nullptr
          ? WordFrequencies{corpus_frequencies->words(), corpus_frequencies->document_counts(),
                            corpus_frequencies->n_texts()}
          : WordFrequencies{streams.words(), streams.document_counts(), size};
  std::vector<Candidate> words = select_words(frequencies, tables.get(), options, workers);
  remap_word_ids(streams, frequencies, words);
  std::vector<TokenStreams::Bigram> bigrams;
  if (options.bigrams && tables && size > 0) {
    const double scale = static_cast<double>(frequencies.n_texts) / static_cast<double>(size);
    bigrams = select_bigrams(streams, scale, static_cast<Index>(words.size()), options, workers);
  }
  // A bigram is never in more documents than its words, so it is dropped before them.
  while (static_cast<Index>(words.size() + bigrams.size()) > options.max_terms) {
    const bool should_drop_bigram =
        !bigrams.empty() && bigrams.back().n_documents <= words.back().n_documents;
    should_drop_bigram ? bigrams.pop_back() : words.pop_back();
  }

  const WordList& word_list = frequencies.words.words;
  WordList terms;
  constexpr std::size_t kPrefetchDistance = 16;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (i + 2 * kPrefetchDistance < words.size()) {
      prefetch_read(&word_list.offsets()[words[i + 2 * kPrefetchDistance].id]);
      prefetch_read(word_list[words[i + kPrefetchDistance].id].data());
    }
    terms.add_word(word_list[words[i].id]);
  }
  for (const auto& bigram : bigrams) {
    terms.add_word(
        join_bigram(word_list[words[bigram.first].id], word_list[words[bigram.second].id]));
  }
  auto vocabulary = std::make_shared<Vocabulary>(std::move(terms), tables);
  const TokenStreamSource rows(streams, *vocabulary, static_cast<Index>(words.size()));
  return {vocabulary, std::make_unique<Corpus>(rows, workers)};
}

CountedTexts extend_vocabulary(const std::shared_ptr<Vocabulary>& parent, const Text* texts,
                               Index size, const VocabularyOptions& options,
                               const Workers& workers) {
  const CharacterTables* tables = parent->tables();
  TokenStreams streams(texts, size, tables, workers);
  const WordList& word_list = streams.words().words;
  const auto n_stream_words = static_cast<WordId>(word_list.size());
  const Index n_parent_terms = parent->terms().size();

  std::vector<WordId> columns(n_stream_words);  // indexed by the streams' ids, as is the next
  std::vector<std::int64_t> new_word_counts = streams.document_counts();
  for (WordId id = 0; id < n_stream_words; ++id) {
    constexpr WordId kPrefetchDistance = 16;
    if (id + kPrefetchDistance < n_stream_words)
      parent->prefetch_word(word_list[id + kPrefetchDistance]);
    columns[id] = parent->find_word_id(word_list[id]);
    if (columns[id] >= 0) new_word_counts[id] = 0;
  }
  VocabularyOptions word_options;
  word_options.min_document_count = options.min_document_count;
  word_options.max_terms = std::max<Index>(options.max_terms - n_parent_terms, 0);
  word_options.stop_words = options.stop_words;
  WordList new_terms;
  for (const Candidate& word :
       select_words({streams.words(), new_word_counts, size}, tables, word_options, workers)) {
    columns[word.id] = static_cast<WordId>(n_parent_terms + new_terms.add_word(word_list[word.id]));
  }

  // Bigrams are counted by the streams' ids, which are far fewer than the columns.
  const auto has_capacity = [&] {
    return n_parent_terms + new_terms.size() < options.max_terms / 2;
  };
  if (options.bigrams && tables != nullptr && has_capacity()) {
    for (const auto& bigram : select_bigrams(streams, 1, n_stream_words, options, workers)) {
      const WordId first = columns[bigram.first];
      const WordId second = columns[bigram.second];
      if (first >= 0 && second >= 0 && has_capacity() && parent->find_bigram(first, second) < 0) {
        new_terms.add_word(join_bigram(word_list[bigram.first], word_list[bigram.second]));
      }
    }
  }
  streams.remap_word_ids(columns);
  auto vocabulary =
      new_terms.size() > 0 ? std::make_shared<Vocabulary>(*parent, new_terms) : parent;
  const TokenStreamSource rows(streams, *vocabulary, vocabulary->terms().size());
  return {vocabulary, std::make_unique<Corpus>(rows, workers)};
}

}  // namespace bplda
