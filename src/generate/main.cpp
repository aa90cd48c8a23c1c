// Usage: tandem_generator c_header|c_source|python|manual OUTPUT, or tandem_generator fortran OUTPUT
// TEMPLATE.
#include <filesystem>
#include <fstream>
#include <iterator>

#include "generate/c.hpp"
#include "generate/fortran.hpp"
#include "generate/python.hpp"

int main(int argc, char** argv) {
  using namespace tandem::generate;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const std::string& what = arguments.at(0);
  std::filesystem::create_directories(std::filesystem::absolute(arguments.at(1)).parent_path());
  std::ofstream out(arguments.at(1));
  if (what == "c_header") {
    out << c::header();
  } else if (what == "c_source") {
    out << c::source();
  } else if (what == "python") {
    out << python::module();
  } else if (what == "manual") {
    out << manual();
  } else {
    std::ifstream in(arguments.at(2));
    out << fortran::module({std::istreambuf_iterator<char>(in), {}});
  }
  return out.flush() ? 0 : 1;
}
