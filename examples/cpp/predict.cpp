// Scores each line of standard input, with the input and output of ../c/predict.c.
//
//   cmake -S . -B build -Dbplda_DIR="$(pybplda flags --cmake-dir)" && cmake --build build
//   echo "a fine film" | build/predict reviews.bplda
#include <bplda/bplda.hpp>
#include <iostream>
#include <iterator>
#include <sstream>

namespace {

bplda::Prediction predict_line(const bplda::Model& model, const std::string& line) {
  if (model.input() == BPLDA_INPUT_TEXT) return model.predict_text(line);
  std::istringstream stream(line);
  const std::vector<std::string> tokens(std::istream_iterator<std::string>(stream), {});
  if (model.input() == BPLDA_INPUT_TOKENS) return model.predict_tokens(tokens);
  std::vector<int32_t> words;
  std::vector<float> counts;
  for (const std::string& token : tokens) {
    char colon = 0;
    std::istringstream pair(token);
    pair >> words.emplace_back() >> colon >> counts.emplace_back();
    if (!pair || colon != ':') throw std::invalid_argument("Expected id:count.");
  }
  return model.predict_counts(words, counts);
}

void print_numbers(const std::vector<double>& values) {
  std::cout << '\t';
  for (size_t i = 0; i < values.size(); ++i) std::cout << (i > 0 ? " " : "") << values[i];
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("Usage: predict MODEL < DOCUMENTS");
  const bplda::Model model(argv[1]);
  std::cout.precision(17);
  for (std::string line; std::getline(std::cin, line);) {
    const bplda::Prediction result = predict_line(model, line);
    int n_printed = 0;
    for (int32_t i = 0; i < static_cast<int32_t>(result.labels.size()); ++i) {
      if (result.labels[i] != 0) std::cout << (n_printed++ > 0 ? "," : "") << model.class_name(i);
    }
    print_numbers(result.outputs);
    print_numbers(result.topic_shares);
    std::cout << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
