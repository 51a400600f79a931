#include "runtime/entry/settings.h"

#include "runtime/base/environment.h"
#include "runtime/check/observers.h"
#include "runtime/entry/process.h"
#include "runtime/finding/process_record.h"
#include "runtime/include/heapwarden/program_functions.h"
#include "runtime/platform/options.h"
#include "runtime/platform/processor.h"
#include "runtime/protocol/kinds.h"

#include <sys/auxv.h>

/// Only a free-threaded Python has this function.
extern "C" [[gnu::weak, gnu::visibility("default")]] void _Py_MergeZeroLocalRefcount(void *);

namespace heapwarden {
namespace {

using ProgramFunctions = __heapwarden_program_functions;
using ProgramHooks = __heapwarden_program_hooks;
using protocol::Sanitizer;

constinit bool defaultsRefuseLeakChecks = false;

template <class Table, class Function>
Function *firstDefined(const Table *ofExecutable, const Table &exported, Function *Table::*member) {
  return ofExecutable && ofExecutable->*member ? ofExecutable->*member : exported.*member;
}

/// One of the program's functions, or null.
template <class Function> Function *programs(Function *ProgramFunctions::*member) {
  return firstDefined(&__heapwarden_functions_of_executable, HEAPWARDEN_PROGRAM_FUNCTIONS, member);
}

template <class Function> Function *programs(Function *ProgramHooks::*member) {
  return firstDefined(&__heapwarden_hooks_of_executable, HEAPWARDEN_PROGRAM_HOOKS, member);
}

/// Calls it, if the program has that one.
template <class Result> Result ask(Result (*ProgramFunctions::*member)(), Result otherwise) {
  const auto function = programs(member);
  const Result result = function ? function() : Result{};
  return result ? result : otherwise;
}

bool skipsFinalScan() { return !options.leaks || !options.leaksAtExit; }

protocol::VariableError readOptions(char *const *environment, Text &ignored) {
  const auto ignore = [&ignored](std::string_view name) {
    ignored.append(name);
    ignored.append(" ");
  };
  if (const protocol::OptionError error = parseSanitizerOptions(
          ask(&ProgramFunctions::asanOptions, ""), Sanitizer::Address, options, ignore);
      error.problem)
    return {error, "__asan_default_options()"};
  if (const protocol::OptionError error = parseSanitizerOptions(
          ask(&ProgramFunctions::lsanOptions, ""), Sanitizer::Leak, options, ignore);
      error.problem)
    return {error, "__lsan_default_options()"};
  defaultsRefuseLeakChecks = skipsFinalScan();
  return parseEnvironment(getauxval(AT_SECURE) ? nullptr : environment, options, ignore);
}

/// Under the gate, the gate says these things once for the whole run.
void tellUser(Text &ignored, char *const *environment) {
  if (!ignored.view().empty())
    warn("note: %s%.*s", protocol::ignoredOptionsNote, static_cast<int>(ignored.view().size() - 1),
         ignored.view().data());
  // Whoever sets heapwarden's own option knows of it, but a sanitizer's may be left over.
  constinit static protocol::Options own;
  const char *ownText = variableIn(environment, "HEAPWARDEN_OPTIONS");
  parseOptions(ownText ? ownText : "", own);
  if (skipsFinalScan() && own.leaks && !defaultsRefuseLeakChecks)
    warn("note: ASAN_OPTIONS or LSAN_OPTIONS has turned the leak scan off");
}

/// The gate asks Python to use malloc, and a free-threaded one would refuse to start.
void spareFreeThreadedPython(char *const *environment) {
  const char *allocator = variableIn(environment, "PYTHONMALLOC");
  if (_Py_MergeZeroLocalRefcount && allocator && std::string_view(allocator) == "malloc")
    *const_cast<char *>(allocator) = '\0'; // Python takes an empty variable for unset.
}

} // namespace

void startWithSettings(char *const *arguments, char *const *environment) {
  Text ignored;
  const protocol::VariableError error = readOptions(environment, ignored);
  Text suppressions;
  suppressions.append(ask(&ProgramFunctions::suppressions, ""));
  if (!options.reportsMismatches)
    suppressions.format("\n%s:*", wordFor(protocol::Kind::MismatchedDealloc));
  if (!options.reportsWrongTypes)
    suppressions.format("\n%s:*", wordFor(protocol::Kind::WrongTypeDelete));
  startRecords({Allocator::Heapwarden, arguments, suppressions.view(), ignored.view()},
               environment);
  if (error.problem) {
    warn("%s: '%.*s': %s", error.variable,
         static_cast<int>(std::min<size_t>(error.setting.size(), 200)), error.setting.data(),
         error.problem);
    markCoverage(OtherThreads::Running, LeakScan::BadOption);
    markProcess(ProcessState::Checked);
    endProcess(protocol::statusForNoVerdict);
  }
  if (!isUnderGate())
    tellUser(ignored, environment);
  else
    spareFreeThreadedPython(environment);
}

void addProgramsObserver() {
  // UBSan's library brings empty ones.
  const auto unlessEmpty = [](auto *function) {
    return function && !isEmptyFunction(reinterpret_cast<Address>(function)) ? function : nullptr;
  };
  if (const Observer observer{unlessEmpty(programs(&ProgramHooks::mallocHook)),
                              unlessEmpty(programs(&ProgramHooks::freeHook))};
      observer.allocated || observer.releasing)
    addObserver(observer);
}

bool programTurnedLeaksOff(bool isAtEnd) {
  return (defaultsRefuseLeakChecks && (isAtEnd ? skipsFinalScan() : !options.leaks)) ||
         ask(&ProgramFunctions::isTurnedOff, 0);
}

} // namespace heapwarden
