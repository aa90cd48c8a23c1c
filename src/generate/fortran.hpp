// The module `tandem`: a generic binding for each distribution, with a procedure for each type that Fortran
// has.
#pragma once

#include "generate/text.hpp"

namespace tandem::generate::fortran {

struct Kind {
  Type type;
  std::string_view suffix, declaration, draw = "drawn";
};

inline constexpr Kind KINDS[] = {
    {Type::boolean, "bool", "logical(c_bool)"}, {Type::boolean, "logical", "logical", "drawn_logicals"},
    {Type::i8, "i8", "integer(int8)"},          {Type::i16, "i16", "integer(int16)"},
    {Type::i32, "i32", "integer(int32)"},       {Type::i64, "i64", "integer(int64)"},
    {Type::f32, "f32", "real(real32)"},         {Type::f64, "f64", "real(real64)"}};

inline std::string declare(const Parameter& parameter, Type output) {
  if (parameter.type == ParameterType::weights)
    return "    real(real64), intent(in), target, contiguous :: weights(:)\n";
  std::string_view type = "class(*)";
  if (parameter.type == ParameterType::float64) type = "real(real64)";
  if (parameter.type == ParameterType::real) type = output == Type::f32 ? "real(real32)" : "real(real64)";
  return std::format("    {}, intent(in){} :: {}\n", type, parameter.required ? "" : ", optional",
                     parameter.name);
}

inline std::string pass(const Parameter& parameter) {
  if (parameter.type == ParameterType::weights)
    return "c_parameter(weights_kind, 0, size(weights, kind=int64), c_loc(weights))";
  if (parameter.type == ParameterType::output || parameter.type == ParameterType::uint64)
    return std::format("integer_parameter({})", parameter.name);
  return std::format("real_parameter({:#}_real64, {})", parameter.usual, parameter.name);
}

// `contiguous` has the compiler copy a section in and out.
inline std::string procedure(const Family& family, const Kind& kind) {
  size_t count = 0;
  return std::format(
      "  subroutine {0}_{1}(self, x{2}, stat, slice)\n"
      "    class(source), intent(inout) :: self\n"
      "    {3}, intent(inout), contiguous :: x(..)\n"
      "{4}"
      "    integer, intent(out), optional :: stat\n"
      "    type(tandem_slice), intent(in), optional :: slice\n"
      "    type(c_parameter) :: parameters({5})\n"
      "{6}"
      "    call report({7}(self, x, '{0}'//c_null_char, '{8}'//c_null_char, parameters, slice), stat)\n"
      "  end subroutine\n\n",
      family.name, kind.suffix,
      for_parameters(family, [](const Parameter& each) { return std::string(", ") + each.name; }),
      kind.declaration,
      for_parameters(family, [&](const Parameter& each) { return declare(each, kind.type); }),
      family.parameter_count(),
      for_parameters(family,
                     [&](const Parameter& each) {
                       return std::format("    parameters({}) = {}\n", ++count, pass(each));
                     }),
      kind.draw, runtime::name_of(kind.type));
}

inline std::string module(std::string text) {
  std::string bindings;
  std::string procedures;
  for (const Family& family : FAMILIES) {
    bindings += std::format("    ! {}\n", family.summary);
    for (const Kind& kind : KINDS) {
      if (!family.gives(kind.type)) continue;
      bindings +=
          std::format("    procedure, private, non_overridable :: {0}_{1}\n    generic :: {0} => {0}_{1}\n",
                      family.name, kind.suffix);
      procedures += procedure(family, kind);
    }
  }
  const auto replace = [&](std::string_view mark, const std::string& lines) {
    text.replace(text.find(mark), mark.size(), lines);
  };
  replace("    ! @bindings@\n", bindings);
  replace("  ! @procedures@\n", procedures);
  return std::format("! {}\n{}", NOTICE, text);
}

}  // namespace tandem::generate::fortran
