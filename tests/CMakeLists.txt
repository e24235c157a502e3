# Debian's own interpreter, which is the one that sees Debian's pytest.
find_program(CLEW_PYTHON python3 HINTS /usr/bin REQUIRED)

add_test(NAME suite WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
         COMMAND ${CLEW_PYTHON} -m pytest -q -n auto --dist loadfile -p no:cacheprovider)
set_tests_properties(suite PROPERTIES
  ENVIRONMENT "CLEW_BUILD=${PROJECT_BINARY_DIR};CLEW_SANITIZE=${CLEW_SANITIZE}")
