// The command `tandem`: its arguments.
#include <CLI/CLI.hpp>
#include <iostream>

#include "commands.hpp"
#include "runtime/number.hpp"

namespace {

using namespace tandem::cli;

// CLI11's own reading would wrap a negative number, and take a leading zero for octal.
void add_count(CLI::App& app, const std::string& name, const std::string& help,
               const std::function<void(uint64_t)>& set) {
  app.add_option_function<std::string>(
         name, [=](const std::string& text) { set(parse_count(name, text)); }, help)
      ->type_name("N");
}

void add_generate(CLI::App& app, GenerateOptions& o) {
  CLI::App& command = *app.add_subcommand("generate", "Write random values");
  command.footer("Distributions:\n" + tandem::runtime::describe_distributions());
  command.add_option("distribution", o.distribution, "Its name; the default gives raw bits");
  command.add_option("parameters", o.parameters, "Its parameters")->transform([](const std::string& word) {
    return word.starts_with(' ') ? word.substr(1) : word;
  });
  std::string types = "Of the values, by NumPy's name or as one of:";
  for (const tandem::runtime::TypeFacts& type : tandem::runtime::TYPES) types.append(" ").append(type.name);
  command.add_option("-t,--type", o.type, types);
  add_count(command, "-n,--count", "How many; without it, until the pipe closes",
            [&](uint64_t n) { o.count = n; });
  command
      .add_option("-f,--format", o.format, "The default follows the file's name, and is text on a terminal")
      ->transform(CLI::IsMember({"raw", "text", "npy"}, CLI::ignore_case));
  command.add_option("-o,--output", o.output, "A file, in place of standard output");
  command.add_option("-e,--engine", o.engine, "tandem, unless given")
      ->transform(CLI::IsMember({"tandem", "philox"}, CLI::ignore_case));
  add_count(command, "-s,--seed", "Its low 64 bits; 0 unless given", [&](uint64_t n) { o.seed = n; });
  add_count(command, "--seed-high,--subsequence", "Its high 64 bits, or Philox's subsequence",
            [&](uint64_t n) { o.seed_high = n; });
  add_count(command, "-K,--chunk-length", "Of the tandem engine; 32 unless given",
            [&](uint64_t n) { o.chunk_length = n; });
  add_count(command, "-p,--position", "Where to start, in bits", [&](uint64_t n) { o.position = n; });
  command
      .add_option("--across", o.across, "Interleave the first words of related streams, for a test battery")
      ->transform(CLI::IsMember({"split", "sub", "layers", "fork", "seeds", "fallbacks", "ids", "steps"},
                                CLI::ignore_case));
  add_count(command, "--words", "How many 64-bit words of each of those; 4 unless given",
            [&](uint64_t n) { o.words = n; });
  command.callback([&] { generate(o); });
}

// As CLI11 takes them. It would read -.5 and -inf as options, so such a number gets a blank before it.
std::vector<std::string> reversed_words(int argc, char** argv) {
  std::vector<std::string> words;
  for (int i = argc - 1; i > 0; --i) {
    const std::string word = argv[i];
    const bool hides_number = word.size() > 2 && word[0] == '-' && std::isdigit(word[1]) == 0 &&
                              tandem::runtime::Number::parse(word);
    words.push_back(hides_number ? " " + word : word);
  }
  return words;
}

int run(int argc, char** argv) {
  CLI::App app("Random numbers with the same bits on every device", "tandem");
  app.set_version_flag("--version", TANDEM_VERSION);
  app.require_subcommand(1);
  GenerateOptions options;
  add_generate(app, options);

  int status = 0;
  std::string answers;
  CLI::App& command =
      *app.add_subcommand("check", "Run the known answers on every back end of this machine, and time it");
  command.add_option("--answers", answers, "A file of known answers, in place of the built-in ones")
      ->check(CLI::ExistingFile);
  command.callback([&] { status = check(answers) ? 0 : 1; });
  try {
    app.parse(reversed_words(argc, argv));
  } catch (const CLI::ParseError& error) {
    return app.exit(error);
  }
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
