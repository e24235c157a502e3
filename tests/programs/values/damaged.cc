// Containers that lie, and pointers that lead nowhere or in circles.
#include <cstring>
#include <deque>
#include <forward_list>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

struct Ring {
    std::shared_ptr<Ring> left, right;
};

struct Tree {
    std::vector<Tree> branches;
};

struct Shape {
    virtual ~Shape() = default;
};

static char enormous[1 << 26];

template <typename Type> static size_t *words(Type &object)
{
    return reinterpret_cast<size_t *>(&object);
}

int main()
{
    auto ring = std::make_shared<Ring>();
    ring->left = ring->right = ring;
    auto lattice = std::make_shared<Ring>();
    for (int i = 0; i < 100; i++)
        lattice = std::make_shared<Ring>(Ring{lattice, lattice});

    Tree tree{std::vector<Tree>(100)};
    for (Tree &branch : tree.branches)
        memcpy(words(branch), words(tree), sizeof tree);
    std::vector<long> endless{1, 2, 3}, backwards{1}, wild{1};
    words(endless)[1] = words(endless)[2] = SIZE_MAX;
    words(backwards)[1] = 8;
    words(wild)[0] = 16;
    std::string absurd = "text";
    words(absurd)[1] = SIZE_MAX;
    std::map<int, int> knotted{{1, 1}};
    size_t *root = reinterpret_cast<size_t *>(words(knotted)[2]);
    root[3] = words(knotted)[2];
    words(knotted)[5] = SIZE_MAX;
    std::forward_list<int> circle{1};
    *reinterpret_cast<size_t *>(words(circle)[0]) = words(circle)[0];
    std::unordered_map<int, int> noise;
    std::deque<int> more_noise;
    memset(words(noise), 0x41, sizeof noise);
    memset(words(more_noise), 0x42, sizeof more_noise);
    Shape *astray = reinterpret_cast<Shape *>(24);
    char(&zeros)[sizeof enormous] = enormous;
    const char *steering = "\033]0;title\a\342\200\256\302\233";
    __builtin_trap();
}
