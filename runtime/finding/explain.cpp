#include "runtime/finding/explain.h"

#include "runtime/finding/finding.h"
#include "runtime/finding/gate_link.h"
#include "runtime/finding/log.h"
#include "runtime/platform/glibc/linkage.h"
#include "runtime/platform/linux/memory_map.h"
#include "runtime/platform/linux/run_quietly.h"
#include "runtime/platform/lock.h"
#include "runtime/platform/options.h"

#include <cstdio>
#include <cstring>
#include <sys/auxv.h>
#include <unistd.h>

namespace heapwarden {
namespace {

using protocol::statusForFindings;

constinit uint32_t firstUnprinted = 1;
/// How much of the log has been printed as it is, for want of the tool.
constinit size_t rawPrinted = 0;

const char *toolPath(Text &path) {
  if (*options.tool)
    return options.tool;
  // The kernel knows the runtime's file with links resolved. It is in lib or lib/heapwarden/light.
  forEachMapping([&](const Mapping &mapping) {
    if (isStaticallyLinked || !mapping.pages.contains(addressOf(&isStaticallyLinked)))
      return;
    const std::string_view folder(mapping.name.data(), mapping.name.rfind('/') + 1);
    path.append(folder);
    path.append(folder.ends_with("/light/") ? "../../../bin/heapwarden" : "../bin/heapwarden");
  });
  return path.view().starts_with('/') && access(path.terminated(), X_OK) == 0 ? path.terminated()
                                                                              : "heapwarden";
}

/// The tool must not be checked itself, as it would be under a preloaded runtime.
void copyEnvironment(Vector<const char *> &into, Text &gateSetting) {
  gateSetting.format("HEAPWARDEN_GATE=%s", gateFolder());
  if (isUnderGate())
    into.push(gateSetting.terminated());
  for (char **entry = environ; entry && *entry; ++entry)
    if (const std::string_view text = *entry;
        !text.starts_with("LD_PRELOAD=") && !text.starts_with("HEAPWARDEN_GATE="))
      into.push(*entry);
  into.push(nullptr);
}

void printRecords() {
  if (rawPrinted == logText().size())
    return;
  warn("the heapwarden command could not explain these findings, so here are their records:");
  std::string_view records = logText();
  records.remove_prefix(rawPrinted);
  writeAll(STDERR_FILENO, records);
  rawPrinted = logText().size();
}

bool explain(uint32_t firstId, const char *mode) {
  updateReleaseSites();
  const Locked locked(Lock::Findings);
  Text path;
  Text gateSetting;
  Vector<const char *> environment;
  copyEnvironment(environment, gateSetting);
  char first[16];
  snprintf(first, sizeof first, "%u", firstId);
  const char *arguments[8] = {toolPath(path), "explain", "--from", first};
  const char **next = arguments + 4;
  if (mode)
    *next++ = mode;
  if (*options.suppressions) {
    *next++ = "--suppressions";
    *next++ = options.suppressions;
  }
  const int status =
      getauxval(AT_SECURE) ? -1 : runQuietly(arguments, environment.begin(), logText());
  firstUnprinted = nextFindingId();
  if (status != 0 && status != statusForFindings)
    printRecords();
  return status == statusForFindings || (status != 0 && hasFindings());
}

} // namespace

bool explainFindingsFrom(uint32_t firstId) {
  if (!isUnderGate() && firstUnprinted < firstId)
    firstId = firstUnprinted;
  return firstId < nextFindingId() && explain(firstId, nullptr);
}

bool explainAtEnd(bool hasCrashed) {
  return (hasCrashed || options.profile || nextFindingId() > 1) &&
         explain(firstUnprinted, "--final");
}

void explainRequest(const char *request) {
  const Locked locked(Lock::Findings);
  const uint32_t unprinted = firstUnprinted;
  explain(nextFindingId(), request);
  firstUnprinted = unprinted;
}

void forgetPrintedAfterFork() {
  firstUnprinted = 1;
  rawPrinted = 0;
}

} // namespace heapwarden
