int plugged(void);

int plugged(void)
{
    return 7; /* plugged */
}
