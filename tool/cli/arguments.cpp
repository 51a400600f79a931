#include "tool/cli/arguments.h"

#include "tool/cli/console.h"
#include "tool/report/model/finding.h"
#include "tool/support/files.h"

#include "llvm/Support/Format.h"

#include <getopt.h>
#include <variant>

using llvm::StringRef;

namespace heapwarden::cli {
namespace {

struct Option {
  const char *name;
  /// Empty for a flag.
  StringRef value;
  unsigned commands;
  std::variant<bool Arguments::*, StringRef Arguments::*, std::vector<StringRef> Arguments::*,
               double Arguments::*, uint64_t Arguments::*>
      member;
  StringRef help;
};

constexpr unsigned judging = RunCommand | ReportCommand;
const Option options[] = {
    {"json", "FILE", judging, &Arguments::json, "Write the JSON report; - is standard output"},
    {"sarif", "FILE", judging, &Arguments::sarif, "Write SARIF 2.1.0, for code scanning"},
    {"junit", "FILE", judging, &Arguments::junit, "Write JUnit XML"},
    {"html", "FILE", judging, &Arguments::html, "Write one self-contained page"},
    {"massif", "FILE", judging, &Arguments::massif, "Write the profile in massif's format"},
    {"profile", "", RunCommand, &Arguments::profile,
     "Record live memory over time, and say what grows"},
    {"compare", "OLD.json", ReportCommand, &Arguments::compare,
     "Compare the profile with an earlier one"},
    {"baseline", "OLD.json", judging, &Arguments::baseline, "Fail only on findings that it lacks"},
    {"growth-factor", "N", judging, &Arguments::growthFactor,
     "Fail on a known leak with over N times its blocks, and 1,000 more (10)"},
    {"suppressions", "FILE", judging | ExplainCommand, &Arguments::suppressions,
     "Ignore the findings that it matches; may be repeated"},
    {"root", "DIR", judging | FixCommand, &Arguments::root,
     "The top of the sources; by default, of the checkout"},
    {"preload", "", RunCommand, &Arguments::preload, "Also check programs that were not rebuilt"},
    {"allow-unfinished", "", judging, &Arguments::allowUnfinished,
     "Give a verdict even if a process was killed or still runs"},
    {"allow-unchecked", "", judging, &Arguments::allowUnchecked,
     "Give a verdict even if a process could not be checked at all"},
    {"no-leak-check", "", RunCommand, &Arguments::noLeakCheck, "Do not look for leaks"},
    {"grace", "SECONDS", RunCommand, &Arguments::graceSeconds,
     "How long to wait for processes that outlive the command (2)"},
    {"apply", "", FixCommand, &Arguments::apply, "Change the files instead of printing a patch"},
    {"from", "ID", ExplainCommand, &Arguments::from, "Print the findings from this one on"},
    {"snapshot", "", ExplainCommand, &Arguments::snapshot, "Print only the last snapshot"},
    {"description", "", ExplainCommand, &Arguments::description,
     "Print only the stacks of the block described last"},
    {"final", "", ExplainCommand, &Arguments::final, "Judge all findings, and print the summary"},

};

StringRef usageOf(Command command) {
  switch (command) {
  case RunCommand:
    return "heapwarden run [OPTION...] -- CMD...";
  case ReportCommand:
    return "heapwarden report [OPTION...] REPORT.json...";
  case FixCommand:
    return "heapwarden fix [OPTION...] REPORT.json";
  case ExplainCommand:
    break;
  }
  return "heapwarden explain [OPTION...] < RECORDS";
}

void printHelp(Command command) {
  llvm::outs() << "Usage: " << usageOf(command) << "\n\n";
  for (const Option &option : options)
    if (option.commands & command)
      llvm::outs() << "  --" << llvm::left_justify((option.name + (" " + option.value)).str(), 20)
                   << option.help << '\n';
}

bool store(bool &flag, StringRef /*value*/) { return flag = true; }
bool store(StringRef &text, StringRef value) { return std::exchange(text, value).empty(); }
bool store(uint64_t &number, StringRef value) { return !value.getAsInteger(10, number); }
bool store(double &seconds, StringRef value) {
  return !value.getAsDouble(seconds) && seconds >= 0 && seconds <= 86400;
}
bool store(std::vector<StringRef> &texts, StringRef value) {
  texts.push_back(value);
  return true;
}

/// Nothing means that help was asked for.
llvm::Expected<std::optional<Arguments>> parse(Command command, llvm::ArrayRef<const char *> args) {
  constexpr int firstOption = 256;
  std::vector<option> table;
  for (auto [index, each] : llvm::enumerate(options))
    if (each.commands & command)
      table.push_back({each.name, each.value.empty() ? no_argument : required_argument, nullptr,
                       firstOption + static_cast<int>(index)});
  table.push_back({"help", no_argument, nullptr, 'h'});
  table.push_back({});
  std::vector<char *> words = {nullptr};
  for (const char *arg : args)
    words.push_back(const_cast<char *>(arg));

  // The first operand of run starts the user's command; elsewhere options may follow operands.
  const char *mode = command == RunCommand ? "+:h" : ":h";
  Arguments arguments;
  for (int code = 0;
       (code = getopt_long(words.size(), words.data(), mode, table.data(), nullptr)) != -1;) {
    if (code == 'h')
      return std::nullopt;
    if (code < firstOption) {
      const bool isShort = optopt > 0 && optopt < firstOption;
      const std::string word = isShort ? std::string{'-', char(optopt)} : words[optind - 1];
      return failure("'" + word + (code == ':' ? "' needs a value" : "' is no option here") +
                     "; usage: " + usageOf(command));
    }
    const Option &option = options[code - firstOption];
    const StringRef value = optarg;
    if (!option.value.empty() && (value.empty() || value.starts_with("--")))
      return failure(llvm::Twine("'--") + option.name + "' needs a value");
    if (!std::visit([&](auto member) { return store(arguments.*member, value); }, option.member))
      return failure(llvm::Twine("'--") + option.name + "' takes one " + option.value +
                     ", and cannot take '" + value + "'");
  }
  arguments.operands.assign(words.begin() + optind, words.end());
  const size_t count = arguments.operands.size();
  if (command == ExplainCommand ? count != 0 : command == FixCommand ? count != 1 : count == 0)
    return failure("usage: " + usageOf(command));
  return arguments;
}

} // namespace

int dispatch(Command command, llvm::ArrayRef<const char *> args,
             llvm::Expected<int> (*body)(const Arguments &)) {
  const auto run = [&]() -> llvm::Expected<int> {
    llvm::Expected<std::optional<Arguments>> arguments = parse(command, args);
    if (!arguments)
      return arguments.takeError();
    if (*arguments)
      return body(**arguments);
    printHelp(command);
    return 0;
  };
  llvm::Expected<int> status = run();
  if (status)
    return *status;
  Console().printMessage("error", toString(status.takeError()));
  return protocol::statusForNoVerdict;
}

} // namespace heapwarden::cli
