int descend(int depth)
{
    return descend(depth + 1) + 1;
}

int main(void)
{
    int start = 7;
    return descend(start);
}
