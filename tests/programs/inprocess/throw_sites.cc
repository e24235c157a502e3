// Each exception's recorded stack must be glibc's backtrace from where it was first thrown.
#include <clew/throw.h>

#include <stdexcept>
#include <thread>

#include "check.h"

static int alive;

struct Traced {
    void *pcs[32];
    int count;
    virtual ~Traced()
    {
        alive--;
    }
};

struct Failure : std::exception, Traced {
};

static NOINLINE void fail(int depth)
{
    if (depth)
        fail(depth - 1);
    NO_TAIL_CALL();
    Failure failure;
    failure.count = backtrace(failure.pcs, COUNT_OF(failure.pcs));
    alive += 2;
    throw failure;
}

static void check(const Traced &caught)
{
    std::vector<void *> stack = clew::throw_stack();
    CHECK(stack.size() == static_cast<size_t>(caught.count));
    CHECK(same_pcs(stack.data() + 1, caught.pcs + 1, caught.count - 1));
}

int main()
{
    CHECK(clew::throw_stack().empty());
    std::exception_ptr kept;
    std::thread([&kept] {
        try {
            try {
                fail(3);
            } catch (const Traced &outer) {
                try {
                    fail(1);
                } catch (const Traced &inner) {
                    check(inner);
                }
                check(outer);
                throw;
            }
        } catch (const Traced &rethrown) {
            check(rethrown);
            kept = std::current_exception();
        }
    }).join();
    try {
        std::rethrow_exception(kept);
    } catch (const Traced &from_other_thread) {
        check(from_other_thread);
    }
    kept = nullptr;
    CHECK(alive == 0);
    CHECK(clew::throw_stack(std::make_exception_ptr(1)).empty());
    try {
        (void)std::vector<int>().at(1);
    } catch (const std::out_of_range &) {
        CHECK(holds_pc(clew::throw_stack().data(), 3, __builtin_return_address(0)));
        puts("ok");
    }
}
