// Throws through frames whose unwind tables need the length of SVE's vectors, which is argv[1].
#include <arm_sve.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

static volatile double given = 1.5;

__attribute__((noinline)) void fail(svint32_t *vector)
{
    throw(int) svaddv(svptrue_b32(), *vector);
}

// It takes a vector, so it saves the whole of z8 to z23 for its caller.
__attribute__((noinline)) svint32_t pass(svint32_t vector)
{
    __asm__ volatile("fmov d8, xzr" ::: "d8");
    fail(&vector);
    return vector;
}

__attribute__((noinline)) int hold()
{
    svint32_t vector = svdup_s32(4);
#ifndef __clang__ // gcc 12's tables for `pass` are wrong
    fail(&vector);
#endif
    __asm__ volatile("" ::"r"(&vector) : "memory");
    return (int)svaddv(svptrue_b32(), pass(vector));
}

int main(int, char **argv)
{
    prctl(PR_SVE_SET_VL, atoi(argv[1]), 0, 0, 0);
    double kept = given;
    try {
        return hold();
    } catch (int sum) {
        printf("caught %d with %g\n", sum, kept);
    }
}
