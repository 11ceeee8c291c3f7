"""A simulated PLC: the simulator behind the handshake, served over each protocol."""
