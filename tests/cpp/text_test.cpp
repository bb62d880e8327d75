#include <array>

#include "support.h"
#include "text/token_spans.h"
#include "text/vocabulary_builder.h"

namespace bplda {
namespace {

using Strings = std::vector<std::string>;

// ASCII, e with an acute accent in both forms, a soft hyphen, and a few characters of each class.
std::shared_ptr<const CharacterTables> make_small_tables() {
  constexpr std::uint32_t kBlockSize = CharacterTables::kBlockSize;
  std::vector<std::uint16_t> blocks(CharacterTables::kCodePointLimit / kBlockSize);
  std::vector<std::uint32_t> entries(kBlockSize);
  std::vector<std::uint32_t> foldings{0};
  const auto get_entry = [&](std::uint32_t code) -> std::uint32_t& {
    if (blocks[code / kBlockSize] == 0) {
      blocks[code / kBlockSize] = static_cast<std::uint16_t>(entries.size() / kBlockSize);
      entries.resize(entries.size() + kBlockSize);
    }
    return entries[blocks[code / kBlockSize] * kBlockSize + code % kBlockSize];
  };
  const auto set_class = [&](std::u32string_view codes, CharacterClass character_class) {
    for (const char32_t code : codes) get_entry(code) = static_cast<std::uint32_t>(character_class);
  };
  const auto set_folding = [&](std::uint32_t code, const std::vector<std::uint32_t>& form) {
    get_entry(code) |= static_cast<std::uint32_t>(foldings.size()) << 11U;
    foldings.push_back(static_cast<std::uint32_t>(form.size()));
    foldings.insert(foldings.end(), form.begin(), form.end());
  };
  set_class(U" \t\n\v\f\r'-_", CharacterClass::kSpace);
  set_class(U"abcdefghijklmnopqrstuvwxyz0123456789", CharacterClass::kLetter);
  set_class(U"\u0301", CharacterClass::kMark);
  set_class(U"日本語", CharacterClass::kIdeograph);
  set_class(U"กขค", CharacterClass::kUnspaced);
  set_class(U"\u1100\u1161가", CharacterClass::kHangul);
  set_class(U"😀", CharacterClass::kSymbol);
  get_entry(0x301) |= 230U << 3U;
  for (std::uint32_t code = 'A'; code <= 'Z'; ++code) set_folding(code, {code + 32});
  set_folding(0xE9, {'e', 0x301});
  set_folding(0xAD, {});
  const std::uint64_t acute = std::uint64_t{'e'} << 42U | std::uint64_t{0x301} << 21U | 0xE9U;
  return std::make_shared<CharacterTables>(blocks, entries, foldings, std::vector{acute});
}

template <class Units>
Text make_text_view(const Units& units, Encoding encoding = Encoding::kUtf8) {
  return {units.data(), static_cast<Index>(units.size()), encoding};
}

class Texts : public testing::Test {
 protected:
  Strings tokenize_text(const Text& text) {
    Strings tokens(tokenizer.tokenize(text, tables.get()));
    for (std::size_t i = 0; i < tokens.size(); ++i) tokens[i] = tokenizer[static_cast<Index>(i)];
    return tokens;
  }
  Strings tokenize_text(std::string_view utf8) { return tokenize_text(make_text_view(utf8)); }

  [[nodiscard]] CountedTexts build_test_vocabulary(const Strings& strings,
                                                   const VocabularyOptions& options,
                                                   Index n_threads = 1) const {
    std::vector<Text> texts;
    for (const std::string& string : strings) texts.push_back(make_text_view(string));
    return build_vocabulary(texts.data(), static_cast<Index>(texts.size()), tables, options,
                            {n_threads});
  }

  std::shared_ptr<const CharacterTables> tables = make_small_tables();
  Tokenizer tokenizer;
};

Strings get_terms(const CountedTexts& counted) {
  const WordList& terms = counted.vocabulary->terms();
  Strings strings(terms.size());
  for (Index i = 0; i < terms.size(); ++i) strings[i] = terms[i];
  return strings;
}

// Mixes valid characters, truncated ones, overlong and surrogate encodings, and arbitrary bytes.
std::string make_random_text(std::uint64_t seed) {
  constexpr std::array kFragments{"a",
                                  "Be",
                                  " ",
                                  " ",
                                  ".",
                                  "é",
                                  "\u0301",
                                  "\u00AD",
                                  "日",
                                  "本",
                                  "ก",
                                  "\u1100",
                                  "\u1161",
                                  "😀",
                                  "\xF0\x9F",
                                  "\xE6",
                                  "\x80",
                                  "\xFF",
                                  "\xC0\xAF",
                                  "\xED\xA0\x80",
                                  "anextremelylongwordindeed"};
  std::string text;
  for (std::uint64_t i = 1; i < generate_random(seed, 0) % 80; ++i) {
    const std::uint64_t random = generate_random(seed, i);
    if (random % 10 == 0) {
      text += static_cast<char>(random >> 32U);
    } else {
      text += kFragments[(random >> 32U) % kFragments.size()];
    }
  }
  return text;
}

TEST_F(Texts, AreFoldedComposedAndSplitByScript) {
  EXPECT_EQ(tokenize_text(""), Strings{});
  EXPECT_EQ(tokenize_text("Don't STOP, 42"), (Strings{"don't", "stop", "42"}));
  EXPECT_EQ(tokenize_text("Café cafe\u0301 ca\u00ADfé"), Strings(3, "café"));
  EXPECT_EQ(tokenize_text("日本a😀😀"), (Strings{"日", "日本", "本", "a", "😀", "😀"}));
  EXPECT_EQ(tokenize_text("กขค \u1100\u1161"), (Strings{"กข", "กขค", "ขค", "가"}));
}

TEST_F(Texts, HaveTheSameTokensInEveryEncoding) {
  const Strings expected{"un", "café"};
  EXPECT_EQ(tokenize_text(make_text_view(std::string_view("Un caf\xE9"), Encoding::kUnits8)),
            expected);
  EXPECT_EQ(tokenize_text(make_text_view(std::u16string_view(u"Un café"), Encoding::kUnits16)),
            expected);
  EXPECT_EQ(
      tokenize_text(make_text_view(std::u32string_view(U"Un café\x110000"), Encoding::kUnits32)),
      expected);
}

TEST_F(Texts, BreakAtMalformedBytes) {
  for (const std::string malformed : {"\xFF", "\x80", "\xE6\x97", "\xC1\xA1", "\xF4\x90\x80\x80"}) {
    EXPECT_EQ(tokenize_text(std::string("x").append(malformed).append("y").append(malformed)),
              (Strings{"x", "y"}));
  }
}

TEST_F(Texts, OfRandomBytesHaveTheSameTokensOnTheFastAndGeneralPaths) {
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    const std::string text = make_random_text(seed);
    const std::vector<char> unterminated(text.begin(), text.end());  // exposes out-of-bounds reads
    // A malformed byte is a break, and forces the adjacent word onto the general path.
    std::string marked;
    for (const char byte : text)
      marked += byte == ' ' ? std::string("\xFF ") : std::string(1, byte);
    ASSERT_EQ(tokenize_text(make_text_view(unterminated)), tokenize_text(marked + "\xFF")) << seed;
  }
}

TEST_F(Texts, OfRandomBytesHaveSpansThatContainTheirTokens) {
  const Vocabulary empty(WordList{}, tables);
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    const std::string text = make_random_text(seed);
    const TokenSpans spans = find_token_spans(empty, make_text_view(text));
    ASSERT_EQ(spans.unknown_tokens, tokenize_text(text)) << seed;
    for (std::size_t i = 0; i < spans.tokens.size(); ++i) {
      const auto [start, end] = spans.tokens[i].span;
      const Strings span_tokens = tokenize_text(text.substr(start, end - start));
      ASSERT_GT(std::count(span_tokens.begin(), span_tokens.end(), spans.unknown_tokens[i]), 0)
          << seed;
    }
  }
}

TEST(CharacterTables, AreRejectedIfALookupCouldBeOutOfBounds) {
  const auto get_table_error = [](std::uint16_t block, std::uint32_t entry, std::uint32_t length) {
    return get_error_message([&] {
      const CharacterTables tables(
          std::vector(CharacterTables::kCodePointLimit / CharacterTables::kBlockSize, block),
          std::vector(CharacterTables::kBlockSize, entry), {0, length, 'a'}, {});
    });
  };
  EXPECT_EQ(get_table_error(0, 1U << 11U, 1), "");
  EXPECT_NE(get_table_error(1, 1U << 11U, 1), "");
  EXPECT_NE(get_table_error(0, 3U << 11U, 1), "");
  EXPECT_NE(get_table_error(0, 1U << 11U, 2), "");
}

TEST_F(Texts, YieldAVocabularySortedByDocumentFrequencyThenBytes) {
  const Strings texts{"the red fox fox", "The red hen", "the. red", "", "a hen"};
  const CountedTexts counted = build_test_vocabulary(texts, {});
  EXPECT_EQ(get_terms(counted), (Strings{"red", "the", "hen", "a", "fox"}));
  EXPECT_EQ(get_entries((*counted.corpus)[0]), (Entries{{0, 1}, {1, 1}, {4, 2}}));

  VocabularyOptions options;
  options.min_document_count = 2;
  options.bigrams = true;
  const CountedTexts with_bigrams = build_test_vocabulary(texts, options);
  EXPECT_EQ(get_terms(with_bigrams), (Strings{"red", "the", "hen", "the red"}));
  EXPECT_EQ(get_entries((*with_bigrams.corpus)[2]), (Entries{{0, 1}, {1, 1}}));
  options.stop_words = {make_text_view(std::string_view("THE"))};
  EXPECT_EQ(get_terms(build_test_vocabulary(texts, options)), (Strings{"red", "hen"}));
  options.max_terms = 1;
  EXPECT_EQ(get_terms(build_test_vocabulary(texts, options)), Strings{"red"});
}

TEST_F(Texts, HaveTheSameCountsForAnyThreadCountAndWhenRecounted) {
  Strings texts(2000);
  for (std::size_t i = 0; i < texts.size(); ++i) texts[i] = make_random_text(i);
  VocabularyOptions options;
  options.bigrams = true;
  const CountedTexts one = build_test_vocabulary(texts, options);
  const CountedTexts three = build_test_vocabulary(texts, options, 3);
  ASSERT_EQ(get_terms(one), get_terms(three));
  for (Index row = 0; row < one.corpus->size(); ++row) {
    const Entries expected = get_entries(one.vocabulary->count_terms(make_text_view(texts[row])));
    ASSERT_EQ(get_entries((*one.corpus)[row]), expected) << row;
    ASSERT_EQ(get_entries((*three.corpus)[row]), expected) << row;
  }
}

}  // namespace
}  // namespace bplda
