/* clang-format off */
int third_twin(int value) { return value * value + 11; }
