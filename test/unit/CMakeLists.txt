find_package(GTest REQUIRED)

# Each subject keeps its unit tests, and their build rules, in a folder of its own.
file(GLOB subjects CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(subject IN LISTS subjects)
  cmake_path(GET subject PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
