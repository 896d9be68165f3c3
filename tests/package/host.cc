#include "run_case.h"

int main(int argc, char** argv) { return RunCase(argc, argv); }
