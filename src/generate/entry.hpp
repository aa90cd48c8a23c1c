// What the manual and the docstrings say of each distribution.
#pragma once

#include <sstream>

#include "generate/text.hpp"

namespace tandem::generate {

inline std::string joined(const std::vector<std::string>& parts, std::string_view between) {
  std::string text;
  for (const std::string& part : parts) text.append(text.empty() ? "" : between).append(part);
  return text;
}

// Lines of at most 120 characters. All but the first start with `indent`.
inline std::string wrapped(const std::string& first, const std::string& indent, const std::string& words) {
  std::string text = first;
  size_t width = first.size();
  std::istringstream in(words);
  for (std::string word, gap; in >> word; gap = " ") {
    if (width + gap.size() + word.size() > 120) {
      text += "\n" + indent;
      width = indent.size();
      gap.clear();
    }
    text += gap + word;
    width += gap.size() + word.size();
  }
  return text + "\n";
}

inline std::string in_python(const std::string& word) {
  return word.ends_with("inf") ? word.substr(0, word.size() - 3) + "np.inf" : word;
}

// The description's last example, in Python if that has a method for it.
inline std::string example_of(const Family& family) {
  const std::string_view all = family.examples;
  std::istringstream in(std::string(all.substr(all.rfind(';') + 1)));
  std::string type;
  in >> type;
  std::string arguments;
  for (std::string word; in >> word;)
    arguments += family.python_name != nullptr ? in_python(word) + ", " : " " + word;
  return family.python_name != nullptr ? std::format("rng.{}({}size=3)", family.python_name, arguments)
                                       : std::format("tandem generate {}{} --type {} --count 3 --format text",
                                                     family.name, arguments, type);
}

// A list in Markdown, whose lines start with `indent`.
inline std::string facts_of(const Family& family, const std::string& indent) {
  std::vector<std::string> types;
  for (const Type type : types_of(family))
    types.emplace_back(runtime::TYPES[static_cast<size_t>(type)].numpy_name);
  std::vector<std::string> widths;
  for (unsigned width = 1; width <= family.widths; width *= 2) {
    if ((family.widths & width) != 0) widths.push_back(std::to_string(width));
  }
  const std::string limits = for_parameters(family,
                                            [](const Parameter& each) {
                                              return each.constraint == detail::Constraint::none
                                                         ? ""
                                                         : std::format("`{}`{}. ", each.python_name,
                                                                       detail::wording_of(each.constraint));
                                            }) +
                             family.limits;
  const auto item = [&](const std::string& words) { return wrapped(indent + "- ", indent + "  ", words); };
  return item(
             std::format("{}: `{}`.", runtime::is_float(family.usual) ? "Density" : "Mass", family.density)) +
         (limits.empty() ? "" : item("Limits: " + limits)) + item(std::string("Method: ") + family.method) +
         item(std::format("Types: {}; by default {}. An element takes {} bits.", joined(types, ", "),
                          runtime::TYPES[static_cast<size_t>(family.usual)].numpy_name,
                          joined(widths, " or "))) +
         indent + "- Example: `" + example_of(family) + "`\n";
}

// The class or function, with a `<T>` unless it gives bools or has a table.
inline std::string in_cpp(const Family& family) {
  std::string name = family.cpp_name;
  if (family.usual != Type::boolean && !family.builds_table)
    name.insert(std::min(name.find(':'), name.size()), "<T>");
  return name;
}

// docs/distributions.md.
inline std::string manual() {
  std::string text =
      "# The distributions\n\n"
      "Each heading is the name in C, Fortran and the command line. Formulas use Python's names for the "
      "parameters. A call outside a\n"
      "distribution's limits raises `ValueError`, or throws `std::invalid_argument`, and changes nothing. "
      "[The reference](reference.md#distributions)\n"
      "has what they share, and [the streams](streams.md) their exact values. The target `manual` writes "
      "this page from their descriptions.\n";
  for (const Family& family : FAMILIES) {
    const auto names = [&](const char* Parameter::* name) {
      std::vector<std::string> all;
      for (const Parameter& each : parameters_of(family))
        all.push_back(each.*name +
                      (each.required || name == &Parameter::name ? "" : std::format("={}", each.usual)));
      return joined(all, ", ");
    };
    text += std::format("\n## {}\n\n", family.name) + wrapped("", "", family.summary) +
            std::format("\n- C++: `{}({}{})`.", in_cpp(family), family.builds_table ? "where, " : "",
                        names(&Parameter::name)) +
            (family.python_name != nullptr
                 ? std::format(" Python: `{}({})`.\n", family.python_name, names(&Parameter::python_name))
                 : "\n") +
            facts_of(family, "");
  }
  return text;
}

}  // namespace tandem::generate
