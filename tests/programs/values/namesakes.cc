// Compiled twice, with and without OTHER, so that two classes have one name.
#include <memory>
#include <string>

struct Base {
    virtual ~Base() = default;
};

namespace
{
struct Impl : Base {
#ifdef OTHER
    double other = 2.5;
#else
    int own = 1;
#endif
};
} // namespace

#ifdef OTHER
Base *make_other()
{
    return new Impl;
}
#else
Base *make_other();

template <typename Type, unsigned long size> struct Spelled : Base {
    Type items[size] = {};
};

struct Record {
    int first, second;
    virtual void one()
    {
    }
    virtual void two()
    {
    }
};

template <typename... Types> void packed(Types... rest)
{
    __builtin_trap();
}

void look(Base &own, Base &other, Base &spelled)
{
    Record record;
    int Record::*field = &Record::second, Record::*no_field = nullptr;
    void (Record::*method)() = &Record::two, (Record::*no_method)() = nullptr;
    std::u16string paired = u"\U0001F600";
    std::unique_ptr<int[]> several(new int[2]{7, 8});
    packed(4, 2.5);
}

int main()
{
    Impl own;
    Spelled<unsigned long, 2> spelled;
    look(own, *make_other(), spelled);
}
#endif
