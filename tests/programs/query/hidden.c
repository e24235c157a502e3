struct hidden {
    int first;
    double second;
} hidden;
