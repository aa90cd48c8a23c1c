// Reads cases in the form of conformance/tandem.json, and prints them with the host's answers.
#include <iostream>
#include <iterator>

#include "runtime/known_answers.hpp"

int main() {
  const std::string json(std::istreambuf_iterator<char>(std::cin), {});
  std::cout << tandem::runtime::answer_cases(*tandem::runtime::host_device(), json) << '\n';
}
