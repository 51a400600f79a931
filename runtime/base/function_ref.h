#pragma once

namespace heapwarden {

template <class Signature> class FunctionRef;

/// A callable that is borrowed for the length of a call.
template <class Result, class... Parameter> class FunctionRef<Result(Parameter...)> {
public:
  template <class Callable>
  FunctionRef(const Callable &callable)
      : callable(&callable), invoke([](const void *erased, Parameter... arguments) -> Result {
          return (*static_cast<const Callable *>(erased))(arguments...);
        }) {}

  Result operator()(Parameter... arguments) const { return invoke(callable, arguments...); }

private:
  const void *callable;
  Result (*invoke)(const void *, Parameter...);
};

} // namespace heapwarden
