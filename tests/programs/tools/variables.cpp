/* Globals and locals of many types, for DATA and FRAME requests. */
struct Pair {
    int first;
    long second;
    int sum() const;
};
typedef const volatile Pair Wrapped;
enum class Small : char {
    one
};

int table[10] = {1};
static int hidden = 3;
namespace counts
{
long total = 2;
}

static void escape(const volatile void *address)
{
    __asm__ volatile("" : : "r"(address) : "memory");
}

__attribute__((noinline)) int locals(int count, Pair &reference)
{
    static int calls = 1;
    char buffer[12];
    short matrix[3][5];
    Wrapped wrapped = {count, 2};
    Small small = Small::one;
    int Pair::*field = &Pair::first;
    int (Pair::*method)() const = nullptr;
    for (int i = 0; i < count; i++) {
        double in_block = i;
        escape(&in_block);
    }
    escape(buffer), escape(matrix), escape(&wrapped), escape(&small);
    escape(&field), escape(&method), escape(&count);
    return calls++ + hidden++ + reference.first;
}

int main(int argc, char **)
{
    Pair pair = {argc, argc};
    return locals(argc, pair);
}
