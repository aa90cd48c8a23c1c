// tandem/c_distributions.h and its source: the fills and a walk's draw for each distribution and type.
#pragma once

#include "generate/text.hpp"

namespace tandem::generate::c {

inline std::string c_type(Type type) {
  if (type == Type::f16 || type == Type::bf16) return "uint16_t";
  if (runtime::is_float(type)) return type == Type::f32 ? "float" : "double";
  return type == Type::boolean ? "bool"
                               : std::string(runtime::TYPES[static_cast<size_t>(type)].numpy_name) + "_t";
}

// Parameters are as wide as they can be, so that the library sees a number that does not fit before C cuts it
// short.
inline bool is_unsigned(const Parameter& parameter, Type output) {
  return output == Type::u64 &&
         (parameter.type == ParameterType::output || parameter.type == ParameterType::uint64);
}

inline bool is_real(const Parameter& parameter) {
  return parameter.type == ParameterType::real || parameter.type == ParameterType::float64;
}

inline std::string declare(const Parameter& parameter, Type output) {
  if (parameter.type == ParameterType::weights) return ", const double* weights, size_t weight_count";
  return std::format(
      ", {} {}", is_real(parameter) ? "double" : (is_unsigned(parameter, output) ? "uint64_t" : "int64_t"),
      parameter.name);
}

inline std::string pass(const Parameter& parameter, Type output) {
  if (parameter.type == ParameterType::weights)
    return "{.kind = TANDEM_WEIGHTS, .integer = weight_count, .weights = weights}, ";
  if (is_real(parameter)) return std::format("{{.kind = TANDEM_REAL, .real = {}}}, ", parameter.name);
  return std::format("{{.kind = {}, .integer = (uint64_t){}}}, ",
                     is_unsigned(parameter, output) ? "TANDEM_UNSIGNED" : "TANDEM_SIGNED", parameter.name);
}

struct Call {
  std::string_view function, before_out, after_out, arguments;
};

inline constexpr Call CALLS[] = {
    {"tandem_fill", "const tandem_where* where", "uint64_t n, tandem_rng* rng", "where, out, n, rng"},
    {"tandem_fill_slice", "const tandem_where* where", "const tandem_slice* slice, tandem_rng* rng",
     "where, out, slice, rng"},
    {"tandem_fill_split", "const tandem_where* where", "const tandem_rows* rows, const tandem_rng* rng",
     "where, out, rows, rng"},
    {"tandem_fill_walks", "const tandem_where* where",
     "const tandem_rows* rows, const tandem_rng* rng, uint64_t step", "where, out, rows, rng, step"},
    {"tandem_draw", "tandem_walk* walk", "uint64_t n", "walk, out, n"}};

inline std::string signature(const Call& call, const Family& family, Type type) {
  return std::format("int {}_{}_{}({}, {}* out, {}{})", call.function, family.name, runtime::name_of(type),
                     call.before_out, c_type(type), call.after_out,
                     for_parameters(family, [&](const Parameter& each) { return declare(each, type); }));
}

inline std::string header() {
  std::string text = std::format(
      "/* {}\n * Include <tandem/c_api.h>. An array of f16 or bf16 holds their encodings. */\n", NOTICE);
  for (const Family& family : FAMILIES) {
    text += std::format("\n/* {} */\n", family.summary);
    for (const Type type : types_of(family)) {
      for (const Call& call : CALLS) text += signature(call, family, type) + ";\n";
    }
  }
  return text;
}

inline std::string source() {
  std::string text = std::format("// {}\n#include <tandem/c_api.h>\n", NOTICE);
  for (const Family& family : FAMILIES) {
    for (const Type type : types_of(family)) {
      const std::string parameters =
          for_parameters(family, [&](const Parameter& each) { return pass(each, type); });
      for (const Call& call : CALLS) {
        text += std::format(
            "\n{} {{\n  return {}({}, &(tandem_distribution){{\"{}\", \"{}\", {}, {}}});\n}}\n",
            signature(call, family, type), call.function, call.arguments, family.name, runtime::name_of(type),
            parameters.empty() ? "nullptr" : "(tandem_parameter[]){" + parameters + "}",
            family.parameter_count());
      }
    }
  }
  return text;
}

}  // namespace tandem::generate::c
