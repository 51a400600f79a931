# The runtime is part of this program, and is its allocator.
add_executable(runtime-unit chunk_test.cpp damage_test.cpp judge_test.cpp many_words_test.cpp
               model_test.cpp ownership_test.cpp shadow_test.cpp stack_test.cpp type_name_test.cpp
               $<TARGET_OBJECTS:heapwarden-core> $<TARGET_OBJECTS:heapwarden-core-shared>)
target_include_directories(runtime-unit PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(runtime-unit PRIVATE HEAPWARDEN_CHECKED)
target_compile_options(runtime-unit PRIVATE -O2 -fno-builtin -fno-strict-aliasing)
target_link_libraries(runtime-unit PRIVATE GTest::gtest_main)
