// Methods, templates, lambdas and destructors, without a call into a library, for random walks.
#define KEPT __attribute__((noinline))

volatile int sink;

namespace shapes
{

struct Shape {
    virtual int area() const = 0;
    int id = 7;
};

class Box : public Shape
{
  public:
    Box(int width, int height) : width(width), height(height)
    {
        sink = width;
    }
    KEPT int area() const override
    {
        return width * height; // area
    }
    static int count;

  private:
    int width, height;
};

int Box::count;

template <class T> KEPT T larger(T left, T right)
{
    sink = 1;
    return left > right ? left : right;
}

} // namespace shapes

struct Guard {
    int saved;
    explicit Guard(int value) : saved(sink)
    {
        sink = value;
    }
    ~Guard()
    {
        sink = saved;
    }
};

template <class Function> int repeat(int count, Function function)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += function(i);
    return sum;
}

KEPT int measure(const shapes::Shape &shape)
{
    Guard guard(shape.id);
    return shape.area() + 1;
}

KEPT int round_of(int seed)
{
    shapes::Box box(seed, 3);
    int sum = repeat(3, [&](int i) {
        sink = i;
        return measure(box) + i;
    });
    sum += shapes::larger(sum, 20);
    return sum + (int)shapes::larger(1.5, 2.5);
}

int main()
{
    for (int seed = 0; seed < 1000; seed++)
        sink = round_of(seed);
    return 0;
}
