#include "calls.h"

int helper(int count)
{
    sink = count;
    return from_header(sink) + sink;
}
