#include "tool/report/judge/suppressions.h"
#include "tool/report/model/names.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/Object/ObjectFile.h"

#include <gtest/gtest.h>

namespace heapwarden::report {
namespace {

using Pairs = std::initializer_list<std::pair<const char *, const char *>>;

TEST(Names, ReadAsAProgrammerWritesThem) {
  for (auto [name, expected] : Pairs{
           {"std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >",
            "std::string"},
           {"std::__1::map<int, long int, std::__1::less<int>, "
            "std::__1::allocator<std::__1::pair<int const, long> > >",
            "std::map<int, long>"},
           {"std::map<int, int, std::less<int>, Pool>", "std::map<int, int, std::less<int>, Pool>"},
           {"{anonymous}::Box<long unsigned int*>", "Box<unsigned long*>"},
           {"(anonymous namespace)::Box<unsigned long *>", "Box<unsigned long*>"},
           {"A<B<C<int> > >", "A<B<C<int>>>"},
           {"along int", "along int"},
           {"name[abi:cxx11](int) (.constprop.0.isra.0)", "name(int)"},
           {"parse.part.0.cold", "parse"}})
    EXPECT_EQ(readable(name).str(), expected);
}

TEST(Names, HaveOneStemUnderBothCompilers) {
  for (auto [name, expected] :
       Pairs{{"std::vector<int> ns::make<std::pair<int, int> >(int (*)(char)) const", "make"},
             {"make<std::pair<int, int> >", "make"},
             {"main::'lambda'(int)::operator()(int) const", "operator()"},
             {"run(int)::$_0::operator()(int) const", "operator()"},
             {"Outer::operator()() const::Local::go()", "go"},
             {"bool operator< <int>(A<int>, A<int>)", "operator<"},
             {"Pool::operator new[](unsigned long)", "operator new[]"},
             {"Stack<int>::~Stack()", "~Stack"},
             {"decltype(auto) call<int>(int)", "call"},
             {"main(int, char**)::Local", "Local"},
             {"struct job", "job"},
             {"main()::<lambda(int)>", "(unnamed)"},
             {"(lambda at /src/a b.cpp:3:12)", "(unnamed)"},
             {"__cxx_global_var_init.2", "(static initializer)"}})
    EXPECT_EQ(stem(name).str(), expected) << name;
}

TEST(Names, TellConstructorsFromOtherFunctions) {
  EXPECT_TRUE(isSpecialMember("ns::Stack<int>::Stack(int)"));
  EXPECT_FALSE(isSpecialMember("ns::Stack<int>::push(int)"));
  EXPECT_FALSE(isSpecialMember("Stack"));
}

TEST(Names, OfVariablesAreThoseOfTheSource) {
  EXPECT_EQ(variableName("line.i.i", /*isLocal=*/true), "line");
  EXPECT_EQ(variableName("ref.tmp3", /*isLocal=*/true), "ref.tmp3");
  for (const char *name : {"table", "table.0", "lookup.table", "_ZL5table"})
    EXPECT_EQ(variableName(name, /*isLocal=*/false), "table");
}

// A stored report has names only as text, so they are split without the demangler. Here it is the
// judge, on every function of this program.
TEST(Names, SplitAsLlvmsDemanglerDoes) {
  const auto program = llvm::cantFail(llvm::object::ObjectFile::createObjectFile("/proc/self/exe"));
  unsigned compared = 0;
  for (const llvm::object::SymbolRef &symbol : program.getBinary()->symbols()) {
    const std::string mangled = llvm::cantFail(symbol.getName()).str();
    llvm::ItaniumPartialDemangler demangler;
    if (demangler.partialDemangle(mangled.c_str()) || !demangler.isFunction())
      continue;
    const std::unique_ptr<char, void (*)(void *)> base(
        demangler.getFunctionBaseName(nullptr, nullptr), std::free);
    // Operators have several spellings.
    if (llvm::StringRef(base.get()).starts_with("operator") ||
        stem(base.get()) == staticInitializer)
      continue;
    ++compared;
    EXPECT_EQ(stem(demangled(mangled)).str(), base.get()) << demangled(mangled).str();
  }
  EXPECT_GT(compared, 1000U);
}

TEST(Patterns, MatchAsLeakSanitizersDo) {
  for (auto [pattern, text] : Pairs{{"oo", "food"},
                                    {"^foo", "food"},
                                    {"od$", "food"},
                                    {"^food$", "food"},
                                    {"f*d", "a food b"},
                                    {"^a*a$", "aba a"},
                                    {"*", "x"},
                                    {"f(int[2])?", "f(int[2])?"}})
    EXPECT_TRUE(matchesPattern(pattern, text)) << pattern;
  for (auto [pattern, text] : Pairs{{"^oo", "food"},
                                    {"oo$", "food"},
                                    {"d*f", "food"},
                                    {"^a*a$", "a"},
                                    {"f?od", "food"},
                                    {"Food", "food"},
                                    {"*", ""}})
    EXPECT_FALSE(matchesPattern(pattern, text)) << pattern;
}

} // namespace
} // namespace heapwarden::report
