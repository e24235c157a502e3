#include "shapes.h"

int other_unit(int value)
{
    return in_both_units(value) * sink;
}
