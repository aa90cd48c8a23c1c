// Reads cases in the form of conformance/tandem.json, and prints them with the host's answers.
#include <iostream>
#include <iterator>

#include "dynamic/known_answers.hpp"

int main() {
  const std::string json(std::istreambuf_iterator<char>(std::cin), {});
  std::cout << tandem::dynamic::answer_cases(*tandem::dynamic::host_device(), json) << '\n';
}
