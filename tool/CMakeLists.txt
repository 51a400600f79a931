set(HEAPWARDEN_LLVM_VERSION 22 CACHE STRING "Major version of LLVM and Clang to build against")
find_package(LLVM REQUIRED CONFIG HINTS /usr/lib/llvm-${HEAPWARDEN_LLVM_VERSION})
set(HEAPWARDEN_LLVM_TOOLS ${LLVM_TOOLS_BINARY_DIR} PARENT_SCOPE)
find_library(HEAPWARDEN_CLANG_LIBRARY clang-cpp HINTS ${LLVM_LIBRARY_DIR} REQUIRED)

add_library(heapwarden-llvm INTERFACE)
target_include_directories(heapwarden-llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_include_directories(heapwarden-llvm INTERFACE ${PROJECT_SOURCE_DIR}
                                                     ${PROJECT_SOURCE_DIR}/runtime/include)
target_compile_definitions(heapwarden-llvm INTERFACE HEAPWARDEN_VERSION="${PROJECT_VERSION}")
target_link_libraries(heapwarden-llvm INTERFACE ${HEAPWARDEN_CLANG_LIBRARY} LLVM)

add_subdirectory(rewrite)
if(NOT TARGET heapwarden-rewrite)
  add_library(heapwarden-rewrite STATIC no_rewriter.cpp)
  target_link_libraries(heapwarden-rewrite PUBLIC heapwarden-llvm)
endif()
add_subdirectory(driver)
add_subdirectory(report)
add_subdirectory(gate)

add_executable(heapwarden main.cpp)
target_link_libraries(heapwarden PRIVATE heapwarden-driver heapwarden-gate)
