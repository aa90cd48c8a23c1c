// The program `tandem`: its arguments.
#include <CLI/CLI.hpp>
#include <iostream>

#include "commands.hpp"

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
  command.footer("Distributions:\n" + tandem::dynamic::describe_distributions() +
                 "\nPut -- before a parameter such as -inf.");
  command.add_option("distribution", o.distribution, "Its name; the default gives raw bits");
  command.add_option("parameters", o.parameters, "Its parameters");
  const std::vector<std::string> types(std::begin(tandem::dynamic::TYPE_NAMES),
                                       std::end(tandem::dynamic::TYPE_NAMES));
  command.add_option("-t,--type", o.type, "Of the values")->transform(CLI::IsMember(types, CLI::ignore_case));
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
      ->transform(
          CLI::IsMember({"split", "sub", "fork", "seeds", "fallbacks", "ids", "steps"}, CLI::ignore_case));
  add_count(command, "--words", "How many 64-bit words of each of those; 4 unless given",
            [&](uint64_t n) { o.words = n; });
  command.callback([&] { generate(o); });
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
  CLI11_PARSE(app, argc, argv);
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
