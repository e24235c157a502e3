/* Functions in namespaces, classes, templates and other functions. */
#include "shapes.h"

volatile int sink;

namespace geometry
{
struct Box {
    Box();
    int area() const
    {
        return side * sink;
    }
    int side;
};

__attribute__((noinline)) Box::Box() : side(sink)
{
    sink = side + 1;
}

template <typename Number> __attribute__((noinline)) Number scale(const Box &box, Number factor)
{
    return factor * box.area();
}
} // namespace geometry

int main(int argc, char **)
{
    struct Local {
        __attribute__((noinline)) static int member(int value)
        {
            return sink - value;
        }
    };
    auto lambda = [&](int value) __attribute__((noinline))
    {
        return sink + value + argc;
    };
    const geometry::Box box;
    return static_cast<int>(scale(box, 2L)) + Local::member(sink) + lambda(sink) +
           in_both_units(argc) + other_unit(argc);
}
