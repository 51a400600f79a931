include(cmake/llvm.cmake)
set(HEAPWARDEN_LLVM_TOOLS ${LLVM_TOOLS_BINARY_DIR} PARENT_SCOPE)
target_include_directories(heapwarden-llvm INTERFACE ${PROJECT_SOURCE_DIR}
                                                     ${PROJECT_SOURCE_DIR}/runtime/include)
target_compile_definitions(heapwarden-llvm INTERFACE HEAPWARDEN_VERSION="${PROJECT_VERSION}")

add_subdirectory(support)
add_subdirectory(assembly)
add_subdirectory(rewrite)
add_subdirectory(driver)
add_subdirectory(report)
add_subdirectory(fix)
add_subdirectory(gate)
add_subdirectory(cli)

add_executable(heapwarden main.cpp)
target_link_libraries(heapwarden PRIVATE heapwarden-cli)
add_dependencies(heapwarden heapwarden-shorten)
