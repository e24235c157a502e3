/* Each instance is in a COMDAT group, and each type can be a type unit. */
#include "tally.h"

namespace shapes
{
template <int Sides> struct Polygon {
    tally lengths;

    __attribute__((always_inline)) void stretch(int by)
    {
        add(&lengths, by * Sides);
    }

    __attribute__((noinline)) int perimeter(int side)
    {
        stretch(side);
        return lengths.sum * Sides;
    }
};
} // namespace shapes

shapes::Polygon<3> triangle;
shapes::Polygon<5> pentagon;

int main(int argc, char **)
{
    triangle.stretch(argc);
    return triangle.perimeter(argc) + pentagon.perimeter(argc);
}
