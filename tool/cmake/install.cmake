# The tool and the runtime find each other by relative path, so the folders under the prefix are
# fixed, and an installation can be moved.
include(CMakePackageConfigHelpers)

# The wrapper puts these on the user's search paths, where lib/ and include/ would expose whatever
# else is installed under the prefix.
set(private_folder ${PROJECT_BINARY_DIR}/lib/heapwarden)
file(MAKE_DIRECTORY ${private_folder}/include)
file(CREATE_LINK ../libheapwarden.so ${private_folder}/libheapwarden.so SYMBOLIC)
file(CREATE_LINK ../../../include/heapwarden ${private_folder}/include/heapwarden SYMBOLIC)
configure_file(${CMAKE_CURRENT_LIST_DIR}/address.specs ${private_folder}/address.specs COPYONLY)

set(package_folder ${PROJECT_BINARY_DIR}/lib/cmake/heapwarden)
foreach(file IN ITEMS heapwarden-config.cmake heapwarden-functions.cmake)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/${file} ${package_folder}/${file} COPYONLY)
endforeach()
write_basic_package_version_file(${package_folder}/heapwarden-config-version.cmake
                                 COMPATIBILITY AnyNewerVersion)
configure_file(${CMAKE_CURRENT_LIST_DIR}/heapwarden.pc.in lib/pkgconfig/heapwarden.pc @ONLY)

# The man page lists the runtime's options from their one table.
set(options_table ${PROJECT_SOURCE_DIR}/runtime/protocol/options.def)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${options_table})
file(READ ${options_table} runtime_options)
string(REGEX REPLACE "(//|#)[^\n]*\n" "" runtime_options "${runtime_options}")
set(quoted "[ \n]*\"([^\"]*)\"")
string(REGEX REPLACE "HEAPWARDEN_NUMBER\\([^,]*,${quoted}, ([^,]*),[^,]*,${quoted}\\)"
       ".TP\n.B \\1=\\2\n\\3." runtime_options "${runtime_options}")
string(REGEX REPLACE "HEAPWARDEN_TEXT\\([^,]*,${quoted},${quoted}\\)"
       ".TP\n.B \\1=\n\\2." runtime_options "${runtime_options}")
string(STRIP "${runtime_options}" runtime_options)
configure_file(${CMAKE_CURRENT_LIST_DIR}/heapwarden.1.in share/man/man1/heapwarden.1 @ONLY)

install(TARGETS heapwarden DESTINATION bin)
install(TARGETS heapwarden-shorten DESTINATION lib/heapwarden/gcc)
install(DIRECTORY ${PROJECT_BINARY_DIR}/include ${PROJECT_BINARY_DIR}/lib ${PROJECT_BINARY_DIR}/share
        DESTINATION . USE_SOURCE_PERMISSIONS PATTERN heapwarden-shorten EXCLUDE)
install(FILES README.md DESTINATION share/doc/heapwarden OPTIONAL)
install(DIRECTORY docs DESTINATION share/doc/heapwarden USE_SOURCE_PERMISSIONS)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The heapwarden project")
set(CPACK_PACKAGE_DESCRIPTION
    "It wraps GCC or Clang, and reports mismatched releases, overruns, use after free\n\
and leaks by type and line.")
set(CPACK_STRIP_FILES bin/heapwarden)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++ | clang")
include(CPack)
