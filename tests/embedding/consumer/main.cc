#include "engine.h"

int main() { return EngineWorks() ? 0 : 1; }
