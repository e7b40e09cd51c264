find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
if(NOT LIEF_FOUND)
  message(STATUS "No LIEF: the tests that compare the two readers are left out")
  list(REMOVE_ITEM sources readers_test.cpp)
endif()

add_executable(unit_tests ${sources} ../fuzz/drivers.cpp)
depscan_configure(unit_tests)
depscan_unite(unit_tests)
target_include_directories(unit_tests PRIVATE ../fuzz)
target_compile_definitions(unit_tests PRIVATE SAMPLES="${PROJECT_SOURCE_DIR}/build/samples")
# Optimising the tests takes longer than running them.
target_compile_options(unit_tests PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-O0>)
target_link_libraries(unit_tests PRIVATE depscan_library GTest::gtest)

# One process: most tests take less time than starting one, and only this way does a skipped test fail.
add_test(NAME unit_tests COMMAND unit_tests --gtest_brief=1)
