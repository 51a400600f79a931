# The commands that find_package(heapwarden) and FetchContent give to a project.

# Records the prefix that holds bin/heapwarden, and any targets that build it.
function(_heapwarden_use_prefix prefix)
  set_property(GLOBAL PROPERTY HEAPWARDEN_PREFIX "${prefix}")
  set_property(GLOBAL PROPERTY HEAPWARDEN_TARGETS ${ARGN})
endfunction()

function(_heapwarden_build_first target)
  get_property(builders GLOBAL PROPERTY HEAPWARDEN_TARGETS)
  if(builders)
    add_dependencies(${target} ${builders})
  endif()
endfunction()

# heapwarden_check(TARGET... [LIGHT | BOUNDS] [STRICT] [VERBOSE])
function(heapwarden_check)
  cmake_parse_arguments(PARSE_ARGV 0 given "LIGHT;BOUNDS;STRICT;VERBOSE" "" "")
  if(NOT given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "heapwarden_check: expected at least one target")
  endif()
  if(given_LIGHT AND given_BOUNDS)
    message(FATAL_ERROR "heapwarden_check: LIGHT and BOUNDS exclude each other")
  endif()
  if(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    message(FATAL_ERROR "heapwarden_check: the ${CMAKE_GENERATOR} generator ignores launchers")
  endif()

  get_property(prefix GLOBAL PROPERTY HEAPWARDEN_PREFIX)
  set(launcher "${prefix}/bin/heapwarden")
  foreach(option IN ITEMS light bounds strict verbose)
    string(TOUPPER ${option} keyword)
    if(given_${keyword})
      list(APPEND launcher --${option})
    endif()
  endforeach()

  foreach(target IN LISTS given_UNPARSED_ARGUMENTS)
    if(NOT TARGET ${target})
      message(FATAL_ERROR "heapwarden_check: '${target}' is not a target")
    endif()
    get_target_property(type ${target} TYPE)
    get_target_property(imported ${target} IMPORTED)
    if(imported OR type MATCHES "INTERFACE_LIBRARY|UTILITY")
      message(FATAL_ERROR "heapwarden_check: '${target}' compiles nothing")
    endif()

    foreach(step IN ITEMS C_COMPILER CXX_COMPILER C_LINKER CXX_LINKER)
      get_property(earlier TARGET ${target} PROPERTY ${step}_LAUNCHER)
      set_property(TARGET ${target} PROPERTY ${step}_LAUNCHER ${launcher} ${earlier})
    endforeach()
    # Make compiles a source again when its flags change, but not when its launcher does.
    string(MD5 fingerprint "${launcher}")
    target_compile_definitions(${target} PRIVATE HEAPWARDEN_LAUNCHER=${fingerprint})
    set_property(TARGET ${target} PROPERTY HEAPWARDEN_CHECKED ON)
    _heapwarden_build_first(${target})

    # A program that uses a checked library needs the runtime, even if it is not checked itself.
    set(unchecked "$<NOT:$<BOOL:$<TARGET_PROPERTY:HEAPWARDEN_CHECKED>>>")
    set(runtime "SHELL:-Xlinker --push-state -Xlinker --no-as-needed \"${prefix}/lib/libheapwarden.so\" \
-Xlinker --pop-state -Xlinker -rpath -Xlinker \"${prefix}/lib/heapwarden\"")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_OPTIONS
                 "$<BUILD_INTERFACE:$<${unchecked}:${runtime}>>")
  endforeach()
endfunction()

# heapwarden_add_gate(NAME [OPTIONS OPTION...] [CTEST_OPTIONS OPTION...])
function(heapwarden_add_gate name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "OPTIONS;CTEST_OPTIONS")
  if(given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "heapwarden_add_gate: unexpected '${given_UNPARSED_ARGUMENTS}'")
  endif()
  get_property(prefix GLOBAL PROPERTY HEAPWARDEN_PREFIX)
  add_custom_target(${name}
    COMMAND "${prefix}/bin/heapwarden" run ${given_OPTIONS} --
            "${CMAKE_CTEST_COMMAND}" --output-on-failure "$<$<BOOL:$<CONFIG>>:-C;$<CONFIG>>"
            ${given_CTEST_OPTIONS}
    COMMAND_EXPAND_LISTS USES_TERMINAL VERBATIM)
  _heapwarden_build_first(${name})
endfunction()
