#include "runtime/registry.hpp"

#include <algorithm>
#include <ranges>

#include "runtime/number.hpp"

namespace tandem::runtime {

using namespace detail;

AnyDistribution::RawUnit AnyDistribution::draw_words(AnySource& source) const {
  const BitLayout layout = kind->layout;
  RawUnit words{};
  if (layout.width >= BLOCK_BITS) {
    for (size_t i = 0; i < layout.width / BLOCK_BITS; ++i) {
      const Block block = source.next_block();
      copy_bytes(&words[2 * i], &block, sizeof(block));
    }
    return words;
  }
  for (unsigned i = 0; i < layout.values; ++i)
    words[i * layout.width / 64] |= source.bits(layout.width) << (i * layout.width % 64);
  return words;
}

AnyDistribution AnyDistribution::element(uint64_t index) const {
  const ParameterArrays::Offsets at = arrays().locate(index);
  Scalars scalars{};
  for (unsigned k = 0; k < kind->array_count; ++k) {
    const ParameterArrays::Array& array = arrays().arrays[k];
    const auto size = static_cast<int64_t>(size_of(per_element->parameter_types[k]));
    if (array.data != nullptr)
      copy_bytes(&scalars[k], static_cast<const char*>(array.data) + (at.of[k] * size),
                 static_cast<size_t>(size));
    scalars[k] += array.shared;
  }
  AnyDistribution own;
  own.type = type;
  per_element->prepare(scalars, own);
  return own;
}

void AnyDistribution::draw_unit(AnySource& stream, const AnyEngine& engine, uint64_t position,
                                void* values) const {
  const RawUnit words = draw_words(stream);
  if (!kind->attempt(sampler, &words, values)) return;
  Stream<AnyEngine> fallback(engine.sub(kind->purpose).split(position / kind->layout.width), uint64_t{0});
  AnySource source(fallback);
  kind->retry(sampler, source, &words, 0, values);
}

void AnyDistribution::finish_unit(AnySource& walk, const RawUnit& words, void* values) const {
  if (kind->attempt(sampler, &words, values)) kind->retry(sampler, walk, &words, 0, values);
}

DistributionId distribution_named(std::string_view name) {
  for (DistributionId id = 0; id < distribution_count(); ++id) {
    const char* own = metadata_of(id).name;
    if (name.starts_with(own[0]) && name == own) return id;
  }
  throw std::invalid_argument("tandem: no distribution is named '" + std::string(name) + "'; these are:\n" +
                              describe_distributions());
}

std::string describe_parameters(const Metadata& metadata) {
  std::string text;
  for (const Parameter& parameter : std::span(metadata.parameters, metadata.parameter_count())) {
    const std::string name =
        parameter.name + std::string(parameter.type == ParameterType::weights ? "..." : "");
    text += (text.empty() ? "" : " ") +
            (parameter.required ? name : "[" + name + "=" + Number(parameter.usual).text() + "]");
  }
  return text;
}

void check_parameter_count(const Metadata& metadata, size_t given) {
  const unsigned count = metadata.parameter_count();
  if ((given > count && metadata.parameters[0].type != ParameterType::weights) ||
      (given < count && metadata.parameters[given].required)) {
    throw std::invalid_argument(
        std::string("tandem: ") + metadata.name +
        (count == 0 ? " takes no parameters" : " takes the parameters " + describe_parameters(metadata)));
  }
}

std::string describe_distributions() {
  std::string text;
  for (DistributionId id = 0; id < distribution_count(); ++id)
    text.append("  ")
        .append(metadata_of(id).name)
        .append(" ")
        .append(describe_parameters(metadata_of(id)))
        .append("\n");
  return text;
}

std::vector<std::string> examples() {
  std::vector<std::string> all;
  for (DistributionId id = 0; id < distribution_count(); ++id) {
    for (const auto example :
         std::views::split(std::string_view(metadata_of(id).examples), std::string_view("; ")))
      all.push_back(metadata_of(id).name + (" " + std::string(example.begin(), example.end())));
  }
  return all;
}

}  // namespace tandem::runtime
