static int twin = 2;

int other_twin(void);

int other_twin(void)
{
    return twin++;
}
