/* In each, `number` is dead when it calls. The caller's number is right only for `called`. */
#define APART __attribute__((noipa))

volatile int sink;

APART void stop(void)
{
    __builtin_trap();
}

APART int called(int number)
{
    sink = number;
    stop();
    return 1;
}

APART int either_way(int number)
{
    sink = number;
    return called(30) + 1;
}

APART int goes_round(int number)
{
    return either_way(number + 2);
}

APART int forks(int number)
{
    return sink ? goes_round(number) : either_way(number + 1);
}

APART int jumped_to(int number)
{
    sink = number;
    return forks(40) + 1;
}

APART int jumps_on(int number)
{
    return jumped_to(number * 2);
}

APART int jumps(int number)
{
    return jumps_on(number + 1);
}

APART int reentered(int number);

APART int bounces(int number)
{
    return reentered(number + 1);
}

APART int reentered(int number)
{
    if (number == 10)
        return bounces(number);
    return jumps(20) + 1;
}

int main(void)
{
    return reentered(10) + 1;
}
