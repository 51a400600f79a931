#include "runtime/check/running_test.h"

#include "runtime/base/environment.h"
#include "runtime/check/epoch.h"
#include "runtime/finding/test_names.h"

namespace heapwarden {
namespace {

/// Each takes an epoch, and most of those are left for the program's own marks.
constexpr uint32_t mostLandmarks = leakedEpoch / 8;

constinit std::atomic<bool> namesItsTests = false;

} // namespace

void passLandmark(Event &origin) {
  if (!namesItsTests && !origin.stack->starter && !origin.stack->isCut &&
      currentEpoch < mostLandmarks)
    noteLandmark(origin, startEpoch());
}

void startTest(std::string_view name) {
  namesItsTests = true;
  if (const char *current = nameOf(currentTest()); name != (current ? current : ""))
    noteTest(name, startEpoch());
}

void followPytest(std::string_view value) {
  // Nothing tells when the last teardown ends, and what comes after it is no test's.
  if (value.ends_with(" (teardown)"))
    value = {};
  startTest({value.data(), std::min(value.rfind(" ("), value.size())});
}

void inheritTest(char *const *environment) {
  if (const char *value = variableIn(environment, pytestVariable))
    followPytest(value);
}

} // namespace heapwarden
