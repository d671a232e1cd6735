int work(int count);

int main(int count, char **arguments)
{
    return work(count + 402);
}
