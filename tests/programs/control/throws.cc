#include <stdexcept>

namespace shapes
{
template <typename T> T larger(T a, T b)
{
    return a > b ? a : b;
}

struct Square {
    int area(int side) const
    {
        return side * side;
    }
    double area(double side) const
    {
        return side * side;
    }
    int operator()(int side) const
    {
        return side;
    }
};
} // namespace shapes

static void fail()
{
    throw std::runtime_error("no");
}

static void pass_on()
{
    fail(); // throws
}

struct Named {
    virtual void name()
    {
    }
};

struct Sided {
    virtual int sides() = 0;
};

struct Triangle : Named, Sided {
    int sides() override
    {
        return 3; // answers
    }
};

int main()
{
    Triangle triangle;
    Sided *sided = &triangle;
    sided->sides(); // asks
    shapes::Square square;
    int result = square.area(shapes::larger(1, 2)) + int(square.area(shapes::larger(1.0, 2.0)));
    try {
        pass_on();
    } catch (const std::exception &) { // catches
        result += [&] { return square(1); }();
    }
    return result - 9;
}
