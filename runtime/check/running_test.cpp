#include "runtime/check/running_test.h"

#include "runtime/base/environment.h"
#include "runtime/check/epoch.h"
#include "runtime/finding/test_names.h"

namespace heapwarden {

void startTest(std::string_view name) {
  if (const char *current = currentTest(); name != (current ? current : ""))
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
