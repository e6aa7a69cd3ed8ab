// Works in a plugin that it is linked with.
void run_plugin(double seconds);

int main(void) {
    run_plugin(0.3);
    return 0;
}
