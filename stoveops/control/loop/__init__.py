"""The control loop as pure functions: state and a sample in, new state and advice out."""
