// Variables that share a name with another.
#include <map>

struct Base {
    int id = 1;
    int only = 3;
};

struct Both : Base {
    int id = 2;
};

int main()
{
    Both both;
    std::multimap<int, int> pairs{{1, 10}, {1, 20}};
    return 0; // made
}
