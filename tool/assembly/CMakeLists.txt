add_library(heapwarden-assembly STATIC listing.cpp shadow_stores.cpp shorten.cpp transfers.cpp)
target_link_libraries(heapwarden-assembly PUBLIC heapwarden-support)

# GCC is told to look for programs in this folder, so it holds no other.
set(folder ${PROJECT_BINARY_DIR}/lib/heapwarden/gcc)
add_executable(heapwarden-shorten main.cpp)
target_link_libraries(heapwarden-shorten PRIVATE heapwarden-assembly)
set_target_properties(heapwarden-shorten PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder})
configure_file(shorten.specs ${folder}/shorten.specs COPYONLY)
