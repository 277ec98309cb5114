# Jolt's fastest build. The bindings' build script leaves its profiler on.
set(PROFILER_IN_DEBUG_AND_RELEASE OFF CACHE BOOL "")
set(GENERATE_DEBUG_SYMBOLS OFF CACHE BOOL "")
set(ENABLE_ALL_WARNINGS OFF CACHE BOOL "")

# The build script also turns link-time optimisation off. One translation unit stands in for it, up to Ragdoll.cpp,
# which clashes with an earlier file. So do the wrapper's two files.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 102 CACHE STRING "")
if(EXISTS "${CMAKE_SOURCE_DIR}/JoltC/Test.cpp")
  cmake_language(DEFER CALL set_target_properties joltc PROPERTIES UNITY_BUILD OFF)
endif()
