long plugged(long value)
{
#if ADDED == 2
    value++;
#endif
    return value + 1;
}
