#include <map>
#include <string>

struct Base {
    int id = 1;
};

struct Table : Base {
    std::map<std::string, int> ages{{"ann", 31}};
};

int main()
{
    Table table;
    try {
        throw table.id;
    } catch (int) {
    }
}
