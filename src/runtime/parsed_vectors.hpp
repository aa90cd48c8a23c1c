// The examples and known answers of the distributions of vectors, as requests.
#pragma once

#include <ranges>
#include <sstream>

#include "runtime/request.hpp"

namespace tandem::runtime {

// A distribution of vectors from words such as "multinomial i64 20 0.2,0.8", whose lists have commas.
class ParsedVectors {
 public:
  explicit ParsedVectors(const std::string& words) {
    std::istringstream in(words);
    std::string name;
    std::string type;
    in >> name >> type;
    id_ = distribution_named(name);
    type_ = type_named(type);
    for (std::string word; in >> word;) add(word);
  }

  ParsedVectors(const ParsedVectors&) = delete;
  ParsedVectors& operator=(const ParsedVectors&) = delete;
  ~ParsedVectors() = default;

  uint64_t length() const { return shape_[0]; }
  size_t vector_bytes() const { return length() * size_of(type_); }
  Request request(Device& device, void* out, std::span<const uint64_t> shape) const {
    return {.device = device,
            .distribution = id_,
            .type = type_,
            .parameters = arguments_,
            .out = out,
            .shape = shape};
  }

 private:
  void add(const std::string& word) {
    std::vector<Number>& list = lists_.at(arguments_.size());
    for (const auto entry : std::views::split(word, ',')) {
      const std::string text(entry.begin(), entry.end());
      list.push_back(std::get<Number>(parse_arguments({&text, 1})[0]));
    }
    const unsigned axes = metadata_of(id_).parameters[arguments_.size()].axes;
    if (axes == 1) {
      shape_[0] = shape_[1] = list.size();
      strides_[0] = std::ssize(list);
    }
    arguments_.push_back(
        axes == 0 ? Argument(list.at(0))
                  : ArrayView{list.data(), std::nullopt, {shape_, axes}, std::span(strides_).last(axes)});
  }

  DistributionId id_;
  Type type_;
  uint64_t shape_[2] = {};
  int64_t strides_[2] = {0, 1};
  std::array<std::vector<Number>, detail::MOST_PARAMETERS> lists_;
  std::vector<Argument> arguments_;
};

}  // namespace tandem::runtime
