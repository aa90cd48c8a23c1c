// tandem_random/_described.py: a method, with its signature and docstring, for each distribution that Python
// has.
#pragma once

#include <cmath>

#include "generate/entry.hpp"

namespace tandem::generate::python {

inline std::string declare(const Parameter& parameter) {
  return std::format("{}: Any{}, ", parameter.python_name,
                     parameter.required ? ""
                                        : std::format(" = {}{}", parameter.usual,
                                                      parameter.usual == std::floor(parameter.usual) &&
                                                              std::isfinite(parameter.usual)
                                                          ? ".0"
                                                          : ""));
}

inline std::string method(const Family& family, size_t id) {
  const std::string indent(8, ' ');
  return std::format(
      "\n"
      "    def {}(self, {}size: Size = None, dtype: Any = None, out: Any = None) -> Any:\n"
      "{}\n{}"
      "        \"\"\"\n"
      "        return self._source.draw({}, size, dtype, out{})\n",
      family.python_name, for_parameters(family, declare), wrapped(indent + R"(""")", indent, family.summary),
      facts_of(family, indent), id,
      for_parameters(family, [](const Parameter& each) { return std::string(", ") + each.python_name; }));
}

inline std::string module() {
  std::string text = std::format(
      "\"\"\"{}\"\"\"\n\nfrom typing import Any\n\nfrom . import _native\nfrom ._arguments import Size\n\n\n"
      "class Described:\n    _source: _native.Source\n",
      NOTICE);
  for (size_t id = 0; id < FAMILIES.size(); ++id) {
    if (FAMILIES[id].python_name != nullptr) text += method(FAMILIES[id], id);
  }
  return text;
}

}  // namespace tandem::generate::python
