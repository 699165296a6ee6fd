#ifndef CONSUMER_ENGINE_H_
#define CONSUMER_ENGINE_H_

// Runs the five operators, and prints whatever is not as promised.
bool EngineWorks();

#endif  // CONSUMER_ENGINE_H_
