// What the writers for each language share.
#pragma once

#include <format>
#include <span>
#include <string>
#include <vector>

#include "runtime/families.hpp"

namespace tandem::generate {

using detail::Parameter;
using detail::ParameterType;
using runtime::FAMILIES;
using runtime::Family;
using runtime::Type;

inline constexpr std::string_view NOTICE = "The build generates this from the distributions' descriptions.";

inline std::span<const Parameter> parameters_of(const Family& family) {
  return {family.parameters, family.parameter_count()};
}

inline std::vector<Type> types_of(const Family& family) {
  std::vector<Type> types;
  for (const runtime::TypeFacts& facts : runtime::TYPES) {
    if (family.gives(runtime::type_named(facts.name))) types.push_back(runtime::type_named(facts.name));
  }
  return types;
}

// The texts of `spell(parameter)`, one after another.
template <class Spell>
std::string for_parameters(const Family& family, const Spell& spell) {
  std::string text;
  for (const Parameter& parameter : parameters_of(family)) text += spell(parameter);
  return text;
}

}  // namespace tandem::generate
