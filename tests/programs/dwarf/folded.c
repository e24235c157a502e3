/* Two functions with the same code, each on one line. */
volatile int sink;

/* clang-format off */
__attribute__((noinline)) int first_twin(int value) { return value * value + 11; }
__attribute__((noinline)) int second_twin(int value) { return value * value + 11; }
/* clang-format on */

int third_twin(int value);

int main(void)
{
    return first_twin(sink) + second_twin(sink) + third_twin(sink);
}
