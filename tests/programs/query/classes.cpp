namespace outer
{
inline namespace v1
{
struct Base {
    int id;
};
struct Widget : Base {
    char flag;
    double weight;
    int size() const;
};
int Widget::size() const
{
    return id + flag;
}
} // namespace v1
} // namespace outer

namespace other
{
struct Widget {
    char only;
} widget;
} // namespace other

outer::Widget widget;

int main()
{
    return widget.size() + other::widget.only;
}
