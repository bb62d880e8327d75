// The C side of serving.py. Prints one time in seconds on each line.
//
//   serving latency MODEL TEXTS REPEATS            each call
//   serving threads MODEL TEXTS REPEATS THREADS    all threads, each scoring all texts REPEATS
//   times serving load MODEL REPEATS                      each load
//
// TEXTS is a file of texts, each terminated by a null byte.
#include <bplda/bplda.hpp>
#include <chrono>
#include <fstream>
#include <iostream>
#include <optional>
#include <thread>

namespace {

template <class Work>
double measure_seconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void classify_text(const bplda::Model& model, const std::string& text) {
  int32_t best = 0;
  const bplda_results results{&best, nullptr, nullptr, nullptr, nullptr};
  bplda_error error;
  if (bplda_predict_text(model.get(), text.data(), text.size(), &results, &error) != BPLDA_OK) {
    throw std::runtime_error(error.message);
  }
}

std::vector<double> run_benchmark(const std::vector<std::string>& arguments) {
  std::vector<double> seconds;
  if (arguments.at(1) == "load") {
    for (int i = 0; i < std::stoi(arguments.at(3)); ++i) {
      std::optional<bplda::Model> model;
      seconds.push_back(measure_seconds([&] { model.emplace(arguments[2]); }));
    }
    return seconds;
  }
  const bplda::Model model(arguments.at(2));
  std::vector<std::string> texts;
  std::ifstream file(arguments.at(3), std::ios::binary);
  for (std::string text; std::getline(file, text, '\0');)
    classify_text(model, texts.emplace_back(text));
  const auto for_each_text = [&, n_repeats = std::stoi(arguments.at(4))](const auto& work) {
    for (int repeat = 0; repeat < n_repeats; ++repeat)
      std::for_each(texts.begin(), texts.end(), work);
  };
  if (arguments[1] == "latency") {
    for_each_text([&](const auto& text) {
      seconds.push_back(measure_seconds([&] { classify_text(model, text); }));
    });
    return seconds;
  }
  std::vector<std::thread> threads(std::stoi(arguments.at(5)));
  return {measure_seconds([&] {
    for (std::thread& thread : threads) {
      thread = std::thread(
          [&] { for_each_text([&](const auto& text) { classify_text(model, text); }); });
    }
    for (std::thread& thread : threads) thread.join();
  })};
}

}  // namespace

int main(int argc, char** argv) try {
  for (const double seconds : run_benchmark({argv, argv + argc})) std::cout << seconds << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
