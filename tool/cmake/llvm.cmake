# Defines heapwarden-llvm, which gives a target the headers and libraries of LLVM and Clang.
option(HEAPWARDEN_STATIC_LLVM "Link LLVM's archives rather than its shared libraries" ON)

# Debian keeps each version in a folder of its own. The choice is that of .ci/llvm-version.
if(HEAPWARDEN_LLVM_VERSION)
  set(llvm_folders /usr/lib/llvm-${HEAPWARDEN_LLVM_VERSION})
else()
  file(GLOB llvm_folders /usr/lib/llvm-*/include/clang/AST)
  list(TRANSFORM llvm_folders REPLACE "/include/clang/AST$" "")
  list(SORT llvm_folders COMPARE NATURAL ORDER DESCENDING)
  if(/usr/lib/llvm-22 IN_LIST llvm_folders)
    list(PREPEND llvm_folders /usr/lib/llvm-22)
  endif()
endif()
find_package(LLVM REQUIRED CONFIG HINTS ${llvm_folders})
if(LLVM_VERSION_MAJOR LESS 19)
  message(FATAL_ERROR "heapwarden needs LLVM 19 or later, not ${LLVM_VERSION} in ${LLVM_DIR}")
endif()

add_library(heapwarden-llvm INTERFACE)
target_include_directories(heapwarden-llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_directories(heapwarden-llvm INTERFACE ${LLVM_LIBRARY_DIR})

if(NOT HEAPWARDEN_STATIC_LLVM)
  target_link_libraries(heapwarden-llvm INTERFACE clang-cpp LLVM)
  return()
endif()

# The tool starts once for every compile. Loading and relocating the shared libraries takes longer
# than compiling a small C file, and an executable at a fixed address needs no relocation.
set(clang_archives)
foreach(part IN ITEMS Tooling ToolingCore Frontend Driver DependencyScanning
                      ScalableStaticAnalysisAnalyses ScalableStaticAnalysisSourceTransformation
                      ScalableStaticAnalysisCore UnifiedSymbolResolution Options Parse Serialization
                      Sema APINotes AnalysisLifetimeSafety Analysis ASTMatchers Edit Rewrite AST Lex
                      Basic Support)
  # Each release has a slightly different set.
  if(EXISTS ${LLVM_LIBRARY_DIR}/libclang${part}.a)
    list(APPEND clang_archives ${LLVM_LIBRARY_DIR}/libclang${part}.a)
  endif()
endforeach()
llvm_map_components_to_libnames(llvm_archives
  FrontendDriver FrontendHLSL FrontendOpenMP Option ProfileData Symbolize WindowsDriver)
if(TARGET LLVMPlugins)
  list(APPEND llvm_archives LLVMPlugins)
endif()
target_link_libraries(heapwarden-llvm INTERFACE "$<LINK_GROUP:RESCAN,${clang_archives}>"
                                                ${llvm_archives})
target_link_options(heapwarden-llvm INTERFACE -no-pie LINKER:--gc-sections LINKER:--as-needed)
