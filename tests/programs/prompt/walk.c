/* Control flow of many kinds, without a call into libc, for random walks. */
#define KEPT __attribute__((noinline))

struct node {
    int key;
    struct node *left, *right;
};

static struct node pool[64];
static int used;
volatile int sink;

static inline int clamp(int value, int low, int high)
{
    if (value < low)
        return low;
    return value > high ? high : value;
}

static inline int mix(int left, int right)
{
    int product = left * 31;
    sink = product;
    return clamp(product ^ right, 0, 1000);
}

KEPT static struct node *planted(struct node *root, int key)
{
    if (!root) {
        pool[used].key = key;
        return &pool[used++];
    }
    if (key < root->key)
        root->left = planted(root->left, key);
    else
        root->right = planted(root->right, key);
    return root;
}

KEPT int height(const struct node *root)
{
    if (!root)
        return 0;
    int left = height(root->left);
    int right = height(root->right);
    sink = left;
    return 1 + (left > right ? left : right);
}

KEPT int classify(int value)
{
    switch (value % 5) {
    case 0:
        sink = 10;
        break;
    case 1:
        sink = mix(value, 3);
        /* fall through */
    case 2:
        sink += 2;
        break;
    case 3:
        return -1;
    default:
        sink--;
    }
    return sink;
}

KEPT int tail(int value)
{
    sink = value;
    return classify(value + 1);
}

KEPT int apply(int (*function)(int), int count)
{
    int sum = 0;
    while (count--) {
        if (count == 1)
            continue;
        sum += function(sum & 15);
    }
    return sum;
}

KEPT int round_of(int seed)
{
    struct node *root = 0;
    used = 0;
    for (int i = 0; i < 4; i++) {
        seed = mix(seed & 31, i);
        root = planted(root, seed % 17);
        pool[used].left = pool[used].right = 0;
    }
    int result = height(root) + apply(seed & 1 ? tail : classify, 3);
    do
        pool[--used].left = 0, pool[used].right = 0;
    while (used);
    return result;
}

int main(void)
{
    for (int seed = 0; seed < 1000; seed++)
        sink = round_of(seed);
    return 0;
}
