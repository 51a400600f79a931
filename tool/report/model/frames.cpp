#include "tool/report/model/frames.h"

#include "tool/report/model/names.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

using llvm::StringRef;
using llvm::sys::path::filename;

namespace heapwarden::report {
namespace {

bool startsWithAny(StringRef text, std::initializer_list<StringRef> prefixes) {
  return llvm::any_of(prefixes, [&](StringRef prefix) { return text.starts_with(prefix); });
}

bool isStartUp(const Frame &frame) {
  static constexpr llvm::StringLiteral names[] = {"_start",
                                                  "__libc_start_main",
                                                  "__libc_start_main_impl",
                                                  "__libc_start_call_main",
                                                  "start_thread",
                                                  "clone",
                                                  "__clone",
                                                  "clone3",
                                                  "__clone3",
                                                  "_dl_start_user",
                                                  "__start_context"};
  return llvm::is_contained(names, frame.function);
}

/// How many lines lie between a frame and a site; nothing if they are in different files.
std::optional<unsigned> distance(const Frame &frame, const Frame &site) {
  if (filename(frame.file) != filename(site.file))
    return std::nullopt;
  if (frame.line == 0)
    return 1;
  return std::max(frame.line, site.line) - std::min(frame.line, site.line);
}

bool isAllocationOperator(const Frame &frame) {
  return startsWithAny(stem(frame.function), {"operator new", "operator delete"});
}

} // namespace

bool isCLibrary(StringRef module) {
  return startsWithAny(filename(module), {"libc.so", "libpthread.so"});
}

bool isSystemLibrary(StringRef module) {
  return isCLibrary(module) ||
         startsWithAny(filename(module), {"libstdc++.so", "libc++.so", "libc++abi.so",
                                          "libgcc_s.so", "ld-linux", "libgomp.so", "libomp.so"});
}

StringRef functionOf(const Event &event) {
  return event.form.isOperator() ? intern("operator " + event.form.word().str())
                                 : event.form.word();
}

Origin originOf(const Frame &frame) {
  if (isSystemLibrary(frame.module))
    return Origin::System;
  if (frame.file.empty())
    return qualifiedName(frame.function).starts_with("std::") ? Origin::System : Origin::Library;
  if (startsWithAny(frame.file, {"/usr/include/", "/usr/local/include/", "/usr/lib/"}) ||
      frame.file.contains("/include/c++/"))
    return Origin::System;
  return startsWithAny(frame.module, {"/usr/lib/", "/lib/"}) ? Origin::Library : Origin::User;
}

bool dropStartUp(std::vector<Frame> &stack) {
  for (size_t size = stack.size(); size > 0; --size)
    if (stack[size - 1].function == "main") {
      stack.resize(size);
      return true;
    }
  const size_t before = stack.size();
  while (stack.size() > 1 && isStartUp(stack.back()))
    stack.pop_back();
  return stack.size() < before;
}

void anchorAtSite(Event &event, Frame site) {
  std::vector<Frame> &stack = event.stack;
  // The program's own operator new or delete lies above the expression.
  auto from = stack.begin();
  if (event.form.isOperator())
    if (auto found = llvm::find_if(stack, isAllocationOperator);
        found != stack.end() && found + 1 != stack.end() && distance(*found, site) != 0U)
      from = found + 1;
  from = std::find_if(from, stack.end(), [&](const Frame &frame) {
    return frame.origin != Origin::System || distance(frame, site);
  });
  auto anchor = std::find_if(from, stack.end(),
                             [&](const Frame &frame) { return distance(frame, site) == 0U; });
  if (anchor == stack.end()) {
    // A call may have any line of its expression, or that of a twin which the optimiser merged.
    const bool isSiteFunction =
        from != stack.end() && (from->file.empty() || distance(*from, site));
    const auto inSameFile = [&](const Frame &frame) { return distance(frame, site).has_value(); };
    if (auto twin = llvm::find_if(stack, inSameFile);
        twin != stack.end() && !site.file.starts_with("/"))
      site.file = twin->file;
    anchor = isSiteFunction ? from : stack.insert(from, site);
    if (anchor->file.empty()) {
      anchor->file = site.file;
      anchor->origin = site.origin;
    }
    anchor->line = site.line;
  }
  for (Frame &inner : llvm::make_range(stack.begin(), anchor))
    inner.origin = Origin::System;
  // Only the compiler knows which headers came through -isystem.
  for (Frame &frame : stack)
    if (site.origin == Origin::System && frame.file == anchor->file)
      frame.origin = Origin::System;
  event.direct = anchor->origin == Origin::User;
}

void inferType(Event &event) {
  if (!event.type.empty())
    return;
  StringRef type, container;
  for (const Frame &frame : event.stack) {
    if (frame.origin != Origin::System)
      break;
    const StringRef name = qualifiedName(frame.function);
    if (type.empty() && name.ends_with("::allocate") &&
        startsWithAny(name,
                      {"std::__new_allocator<", "__gnu_cxx::new_allocator<", "std::allocator<"}))
      type = templateArgument(name);
    // The buckets of a hash table go by its elements, as its nodes do.
    if (type.starts_with("std::__detail::_Hash_node_base") && name.starts_with("std::_Hashtable<"))
      type = templateArgument(name, 1);
    // The innermost container holds the block, and may itself be an element of others.
    for (StringRef known :
         {"std::string", "std::wstring", "std::vector", "std::deque", "std::list",
          "std::forward_list", "std::map", "std::multimap", "std::set", "std::multiset",
          "std::unordered_map", "std::unordered_set", "std::make_shared", "std::allocate_shared"})
      if (StringRef rest = name; (container.empty() || (container == "std::allocate_shared" &&
                                                        known == "std::make_shared")) &&
                                 rest.consume_front(known) && startsWithAny(rest, {"<", "::"}))
        container = known;
  }
  if (type.empty() && container == "std::string")
    type = "char";
  if (type.empty())
    return;
  if (startsWithAny(type, {"std::_Sp_counted_ptr_inplace<", "std::__shared_ptr_emplace<",
                           "std::_Rb_tree_node<", "std::_List_node<", "std::_Fwd_list_node<",
                           "std::__detail::_Hash_node<", "std::__list_node<", "std::__tree_node<",
                           "std::__hash_node<"}))
    type = templateArgument(type);
  event.type = intern(type);
  event.container = container.empty() ? "std::allocator" : container;
}

} // namespace heapwarden::report
